// Interprets the description of a scenario's journeys. loadlab puts this script into a plan's set-up.
// JMeter evaluates a dollar sign before a brace in a plan, so this file has none, and values reach it only as data.
import groovy.json.JsonGenerator
import groovy.json.JsonSlurperClassic
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.ThreadLocalRandom
import java.util.concurrent.atomic.AtomicInteger
import java.util.concurrent.atomic.AtomicLong
import java.util.regex.Pattern
import org.apache.http.client.utils.DateUtils
import org.apache.jmeter.config.Arguments
import org.apache.jmeter.protocol.http.control.Header
import org.apache.jmeter.protocol.http.control.HeaderManager
import org.apache.jmeter.protocol.http.util.HTTPArgument
import org.apache.jmeter.services.FileServer

/** A user's cookies, by RFC 6265, as in the other engines' interpreters. JMeter's own jar drops or requotes unusual values. */
class Jar {
    static final String[] DATES = ['EEE, dd MMM yy HH:mm:ss zzz', 'EEE MMM d HH:mm:ss yyyy']
    Map cookies = [:]

    static String unquoted(String value) { value.replaceFirst(/^"(.*)"\z/, '$1') }

    static Map parse(String header, URL url) {
        List parts = header.split(';', -1).collect { it.split('=', 2)*.trim() }
        if (parts[0].size() < 2 || !parts[0][0]) return null
        Map given = parts.drop(1).collectEntries { [it[0].toLowerCase(), it[1] ?: ''] }
        String maxAge = given['max-age'] ?: '', domain = given.domain?.toLowerCase()?.replaceFirst(/^\./, '')
        [
            name: parts[0][0], value: parts[0][1], isSecure: given.containsKey('secure'),
            path: given.path?.startsWith('/') ? given.path : url.path.take(url.path.lastIndexOf('/')) ?: '/',
            endMs: maxAge ==~ /-?\d+/ ? System.currentTimeMillis() + maxAge.toDouble() * 1000 :
                given.expires ? DateUtils.parseDate(given.expires.replace('-', ' '), DATES)?.time : null,
            isForeign: domain && !('.' + url.host.toLowerCase()).endsWith('.' + domain),
        ]
    }

    /** Gives those whose values are new to it. */
    List keep(List set) {
        List fresh = set.findAll { !(it.value in cookies.values().collect { kept -> kept.value }) }
        for (cookie in set) if (!cookie.isForeign) cookies.put([cookie.name, cookie.path], cookie)
        fresh
    }

    List pairsFor(URL url) {
        cookies.values()
            .findAll { (url.protocol == 'https' || !it.isSecure) && (it.endMs == null || it.endMs > System.currentTimeMillis()) }
            .findAll { url.path == it.path || url.path.startsWith(it.path.endsWith('/') ? it.path : it.path + '/') }
            .sort(false) { -it.path.length() }
            .collect { it.name + '=' + it.value }
    }
}

/** A row of data, cookies, and what was captured. A value is its text, and whether that is JSON other than a string. */
class User {
    Map row
    Map captured = [:]
    Jar jar = new Jar()
    boolean isIn = true

    synchronized User copy() {
        new User(row: row, captured: new HashMap(captured), jar: new Jar(cookies: new LinkedHashMap(jar.cookies)), isIn: isIn)
    }
}

/** Fills templates, escaping each value for where it lands. */
class Values {
    static final JsonGenerator JSON = new JsonGenerator.Options().disableUnicodeEscaping().build()
    Map environment
    List files

    static String percentEncoded(String text) {
        URLEncoder.encode(text, 'UTF-8').replace('+', '%20').replaceAll(/%(21|27|28|29|7E)/) { URLDecoder.decode(it[0], 'UTF-8') }
    }

    static String escaped(Map value, String place) {
        String text = value.text
        switch (place) {
            // Dots alone would climb the path.
            case 'url': return text in ['.', '..'] ? text.replace('.', '%2E') : percentEncoded(text)
            case 'header': return text.replaceAll(/[^ -~]+/) { percentEncoded(it) }
            case 'xml': return text.replaceAll(/[&<>"']/) { '&#' + it.codePointAt(0) + ';' }
            case 'json': return JSON.toJson(text).with { it.substring(1, it.length() - 1) }
            case 'json-value': return value.isJson ? text : JSON.toJson(text)
            case 'json-bare': return value.isJson || text ==~ /-?(0|[1-9]\d*)(\.\d+)?|true|false/ ? text : JSON.toJson(text)
            default: return text
        }
    }

    Map valueOf(Map piece, User user) {
        if (piece.variable) return [text: environment[piece.variable]]
        if (piece.uuid) return [text: UUID.randomUUID().toString()]
        if (piece.name) return user.captured.get(piece.name) ?: [text: user.row.get(piece.name) ?: '']
        [text: ThreadLocalRandom.current().nextLong(piece.random[0] as long, (piece.random[1] as long) + 1).toString(), isJson: true]
    }

    String fill(List template, User user) {
        template.collect { it instanceof String ? it : escaped(valueOf(it, user), it['as']) }.join('')
    }

    byte[] fillBody(List body, User user) {
        def bytes = new ByteArrayOutputStream()
        for (piece in body) bytes << (piece instanceof Map && piece.file != null ? files[piece.file] : fill([piece], user).getBytes('UTF-8'))
        bytes.toByteArray()
    }
}

/** The parts of a reply that a step can expect or capture. */
class Reply {
    def result
    String url
    @Lazy String body = new String(result.responseData, 'UTF-8').replaceFirst('^\uFEFF', '')
    @Lazy List headers = result.responseHeaders.readLines().drop(1).findAll { it.contains(':') }.collect { it.split(':', 2)*.trim() }
    @Lazy List cookies = header('Set-Cookie').findResults { Jar.parse(it, new URL(url)) }
    @Lazy List json = parse(body)

    /** The one value in a list, or none. */
    static List parse(String text) {
        try {
            return new JsonSlurperClassic().parseText('[' + text + ']')
        } catch (Exception ignored) {
            return []
        }
    }

    List header(String name) { headers.findAll { it[0].equalsIgnoreCase(name) }.collect { it[1] } }

    Map jsonAt(List path) {
        def node = json
        for (key in [0] + path) {
            boolean has = key instanceof String ? node instanceof Map && node.containsKey(key) : node instanceof List && key >= -node.size() && key < node.size()
            if (!has) return null
            node = key instanceof String ? node.get(key) : node[key]
        }
        if (node instanceof String) return [text: node]
        [text: node instanceof BigDecimal ? node.stripTrailingZeros().toPlainString() : Values.JSON.toJson(node), isJson: true]
    }

    Map valueAt(Map source) {
        if (source.json != null) return jsonAt(source.json)
        String text
        if (source.header) text = header(source.header).with { it ? it.join(', ') : null }
        else if (source.cookie) text = cookies.reverse().findResult { it.name == source.cookie ? Jar.unquoted(it.value) : null }
        else text = body
        if (source.pattern && text != null) {
            def match = Pattern.compile(source.pattern).matcher(text)
            text = !match.find() ? null : match.groupCount() > 0 && match.group(1) != null ? match.group(1) : match.group()
        }
        text == null ? null : [text: text]
    }
}

/** One for the whole test. The plan's elements call it with their thread's variables. */
class Journeys {
    static final double GOLDEN_RATIO = 0.6180339887498949d
    static final int KEPT_CHARACTERS = 8000
    Map described
    List rows
    Values values
    boolean isTrial
    File notesFile
    final Map arriving = new ConcurrentHashMap()
    final AtomicInteger logins = new AtomicInteger()
    final AtomicLong started = new AtomicLong()
    final Set toldOf = ConcurrentHashMap.newKeySet()

    User newUser(int index) { new User(row: rows[index % rows.size()]) }

    static void begin(vars, User user, String flow, List steps) {
        vars.putObject('journey', [user: user, flow: flow, steps: new LinkedList(steps)])
        vars.put('hasStep', String.valueOf(!steps.isEmpty()))
    }

    /** Under an arrival rate the users log in before the load. */
    void beginEarlyLogin(vars) {
        int index = logins.getAndIncrement()
        boolean isLeft = described.login && index < described.arrivingUsers
        vars.put('hasUser', String.valueOf(isLeft))
        begin(vars, isLeft ? (arriving[index] = newUser(index)) : null, null, isLeft ? described.login : [])
    }

    void beginLogin(vars, int thread) {
        if (vars.getObject('user')) return
        vars.putObject('user', newUser(thread))
        begin(vars, vars.getObject('user'), null, described.login)
    }

    /** Steps of the golden ratio keep any stretch of journeys close to the weights, with no rhythm for users to fall into. */
    void beginJourney(vars, thread) {
        long number = started.getAndIncrement()
        int index = (int) (number % described.arrivingUsers)
        User user = vars.getObject('user') ?: arriving[index]?.copy() ?: newUser(index)
        double rest = (number * GOLDEN_RATIO) % 1
        def flow = isTrial ? described.flows[(int) number] : described.flows.find { (rest -= it.share) < 0 } ?: described.flows[0]
        vars.putObject('journeyStartMs', System.currentTimeMillis())
        begin(vars, user, flow.name, user.isIn ? flow.steps : [])
        if (!user.isIn && vars.get('durationSeconds')) thread.stop()
    }

    void prepare(vars, sampler) {
        def journey = vars.getObject('journey')
        def step = journey.step = journey.steps.poll()
        // Until the reply is judged, so that a fault in this script ends the journey.
        vars.put('hasStep', 'false')
        vars.put('pauseMs', '0')
        User user = journey.user
        String url = vars.get('baseUrl') + values.fill(step.path, user)
        Map headers = step.headers.collectEntries { [it[0], values.fill(it[1], user).trim()] }
        byte[] body = step.body == null ? null : values.fillBody(step.body, user)
        journey.sent = [method: step.method, url: url, headers: new LinkedHashMap(headers), body: body]

        List cookies = user.jar.pairsFor(new URL(url))
        if (cookies) {
            String name = headers.keySet().find { it.equalsIgnoreCase('Cookie') } ?: 'Cookie'
            headers[name] = [headers[name], *cookies].findAll().join('; ')
        }
        sampler.name = step.name
        sampler.method = step.method
        sampler.path = url
        vars.put('timeoutMs', String.valueOf((long) (step.timeoutSeconds * 1000)))
        sampler.headerManager = new HeaderManager().tap { manager -> headers.each { name, value -> manager.add(new Header(name, value)) } }
        // Latin-1 has one character for each byte, so any body arrives as it is.
        sampler.contentEncoding = 'ISO-8859-1'
        sampler.postBodyRaw = body as boolean
        def arguments = new Arguments()
        if (body) {
            def argument = new HTTPArgument('', '', '', false)
            argument.alwaysEncoded = false
            argument.setProperty('Argument.value', new String(body, 'ISO-8859-1'))
            arguments.addArgument(argument)
        }
        sampler.arguments = arguments
    }

    void judge(vars, result) {
        def journey = vars.getObject('journey')
        def reply = new Reply(result: result, url: journey.sent.url)
        result.successful = false
        // The result file gets no path or query, which may hold a token. By this data type loadlab tells what is not load.
        result.setURL(new URL(vars.get('baseUrl')))
        result.responseMessage = result.responseMessage?.replaceAll(/https?:\/\/\S+/, vars.get('baseUrl'))
        if (journey.flow == null) result.dataType = 'setup'
        List freshCookies = journey.user.jar.keep(reply.cookies)

        String cause = causeOf(journey.step, reply, journey.user)
        result.successful = cause == null
        vars.put('hasStep', String.valueOf(cause == null && !journey.steps.isEmpty()))
        // A failure keeps the pauses of the steps that it skips too, or a server that fails would get more load.
        List paused = isTrial ? [] : cause == null ? [journey.step] : [journey.step, *journey.steps]
        vars.put('pauseMs', String.valueOf(paused.sum(0L) { ThreadLocalRandom.current().nextLong(it.thinkMs[0], it.thinkMs[1] + 1) }))
        if (notesFile) noteSecrets(journey, freshCookies)
        if (cause == null) return
        if (journey.flow == null) journey.user.isIn = false
        // Every failed login is told, since each takes a user out of the load.
        if (notesFile && (journey.flow == null || isTrial || toldOf.add(cause))) tell(journey, cause, reply)
    }

    String causeOf(Map step, Reply reply, User user) {
        def result = reply.result
        if (!result.responseCode.isInteger()) return result.responseMessage.replaceFirst('^Non HTTP response message: ', '')
        int status = result.responseCode.toInteger()
        if (!(status in step.okStatuses)) return 'HTTP ' + status + (status < 400 ? ', marked as failed' : '')
        String failure = step.checks.find { !holds(it, reply, user) }?.failure
        if (failure) result.addAssertionResult(new org.apache.jmeter.assertions.AssertionResult(step.name).setResultForFailure(failure))
        failure
    }

    boolean holds(Map check, Reply reply, User user) {
        Map value = reply.valueAt(check.source)
        if (value == null || (check.captureAs && value.isJson && value.text == 'null')) return false
        if (check['equals'] != null && value.text != values.fill(check['equals'], user)) return false
        if (check['contains'] != null && !value.text.contains(values.fill(check['contains'], user))) return false
        if (check.captureAs) user.captured.put(check.captureAs, value)
        true
    }

    void tell(Map journey, String cause, Reply reply) {
        User user = journey.user
        byte[] body = journey.sent.body
        boolean hasFile = journey.step.body?.any { it instanceof Map && it.file != null }
        String sentBody = body == null ? '' : hasFile ? '(' + body.length + ' bytes)' : new String(body, 'UTF-8')
        String code = reply.result.responseCode
        def record = [
            label: journey.step.name, flow: journey.flow, isLogin: journey.flow == null, cause: cause,
            sent: journey.sent + [body: sentBody.take(KEPT_CHARACTERS)],
            reply: !code.isInteger() ? null : [status: code.toInteger(), headers: reply.headers.collectEntries(), body: reply.body.take(KEPT_CHARACTERS)],
            secrets: described.secretColumns.collect { ['{{' + it + '}}', user.row.get(it)] } +
                user.captured.collect { name, value -> ['{{' + name + '}}', value.text] } +
                values.environment.collect { name, value -> ['$' + '{' + name + '}', value] } +
                user.jar.cookies.values().collect { ['***', Jar.unquoted(it.value)] },
        ]
        note('failure', record)
    }

    /** The server may write them to its own log, which is kept with the run. */
    void noteSecrets(Map journey, List cookies) {
        User user = journey.user
        def names = journey.step.checks*.captureAs.findAll { it in described.secretCaptures }
        def secrets = names.collect { ['{{' + it + '}}', user.captured.get(it)?.text ?: ''] }
        secrets += cookies.collect { ['***', Jar.unquoted(it.value)] }
        if (secrets) note('secrets', secrets)
    }

    synchronized void note(String kind, content) {
        notesFile << 'loadlab-' + kind + ':' + Values.JSON.toJson(content).getBytes('UTF-8').encodeBase64() + '\n'
    }
}

SampleResult.setIgnore()
// loadlab hands both over as properties. An export has them beside the plan.
def read = { String property, String file ->
    new JsonSlurperClassic().parseText(props.get(property) ?: new File(FileServer.fileServer.baseDir, file).getText('UTF-8'))
}
try {
    def described = read('journeys', 'journeys.json')
    def data = read('journeyData', 'data.json')
    def environment = described.variables.collectEntries { name ->
        String value = data.environment[name] ?: System.getenv(name)
        if (!value) throw new IllegalStateException('Set the environment variable ' + name + '.')
        [name, value]
    }
    props.put('loadlab.journeys', new Journeys(
        described: described,
        rows: data.rows,
        values: new Values(environment: environment, files: data.files*.decodeBase64()),
        isTrial: props.get('trial') as boolean,
        notesFile: props.get('loadlabNotes')?.with { new File(it) }))
} catch (Exception error) {
    System.err.println(error.message)
    org.apache.jmeter.engine.StandardJMeterEngine.stopEngineNow()
}
