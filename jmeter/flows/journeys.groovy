import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.CountDownLatch
import java.util.concurrent.ThreadLocalRandom
import java.util.concurrent.TimeUnit
import java.util.concurrent.atomic.AtomicInteger
import java.util.concurrent.atomic.AtomicLong
import org.apache.jmeter.assertions.AssertionResult
import org.apache.jmeter.threads.JMeterContextService

/** A row of data, cookies, and what was captured. A value is its text, and whether that is JSON other than a string. */
class User {
    Map row
    Map captured = [:]
    Jar jar = new Jar()
    boolean isIn = true
    final long loginMs = System.currentTimeMillis()
    final CountDownLatch loggingIn = new CountDownLatch(1)

    synchronized User copy() {
        new User(row: row, captured: new HashMap(captured), jar: new Jar(cookies: new LinkedHashMap(jar.cookies)), isIn: isIn)
    }

    boolean isLoginDue(everySeconds) {
        everySeconds && loggingIn.count == 0 && isIn && System.currentTimeMillis() - loginMs >= everySeconds * 1000L
    }
}

/** One for the whole test. The plan's elements call it with their thread's variables. */
class Journeys {
    static final double GOLDEN_RATIO = 0.6180339887498949d
    Map described
    List rows
    Values values
    boolean isTrial
    Notes notes
    /** Those who have logged in, by their thread, or under an arrival rate by their row. */
    final Map users = new ConcurrentHashMap()
    final AtomicInteger logins = new AtomicInteger()
    final AtomicLong started = new AtomicLong()

    static long anyOf(List range) { ThreadLocalRandom.current().nextLong(range[0], range[1] + 1) }

    User newUser(int index) { new User(row: rows[index % rows.size()]) }

    /** The login is the flow without a name. `then` is called after the last step, or one that fails. */
    static void begin(vars, User user, String flow, List steps, Closure then = null) {
        long endMs = JMeterContextService.context.thread.endTime
        vars.putObject('journey', [user: user, flow: flow, steps: new LinkedList(steps), then: then, endMs: endMs])
        vars.put('hasStep', String.valueOf(!steps.isEmpty()))
    }

    void logIn(vars, User user, Closure then = null) {
        begin(vars, user, null, described.login) {
            user.loggingIn.countDown()
            then?.call()
        }
    }

    /** Under an arrival rate the users log in before the load. */
    void beginEarlyLogin(vars) {
        int index = logins.getAndIncrement()
        boolean isLeft = described.login && index < described.arrivingUsers
        vars.put('hasUser', String.valueOf(isLeft))
        if (isLeft) logIn(vars, users[index] = newUser(index))
        else vars.put('hasStep', 'false')
    }

    void beginLogin(vars, int thread) {
        if (vars.getObject('userIndex') != null) return
        vars.putObject('userIndex', thread)
        logIn(vars, users[thread] = newUser(thread))
    }

    /** Steps of the golden ratio keep any stretch of journeys close to the weights, with no rhythm for users to fall into. */
    void beginJourney(vars, thread) {
        long number = started.getAndIncrement()
        double rest = (number * GOLDEN_RATIO) % 1
        def flow = isTrial ? described.flows[(int) number] : described.flows.find { (rest -= it.share) < 0 } ?: described.flows[0]
        vars.putObject('journeyStartMs', System.currentTimeMillis())
        boolean isArrival = vars.getObject('userIndex') == null
        int index = isArrival ? number % described.arrivingUsers : vars.getObject('userIndex')
        def setOut = {
            User user = users[index] ?: newUser(index)
            // The user's other journeys wait for one login.
            if (described.loginEverySeconds) user.loggingIn.await(described.longestSeconds.login, TimeUnit.SECONDS)
            begin(vars, isArrival ? user.copy() : user, flow.name, user.isIn ? flow.steps : [])
            if (!user.isIn && vars.get('durationSeconds')) thread.stop()
        }
        User before = users[index]
        User again = before?.isLoginDue(described.loginEverySeconds) ? newUser(index) : null
        if (again && users.replace(index, before, again)) logIn(vars, again, setOut)
        else setOut()
    }

    void prepare(vars, sampler) {
        def journey = vars.getObject('journey')
        // Until the reply is judged, so that a fault in this script ends the journey.
        vars.put('hasStep', 'false')
        vars.put('pauseMs', '0')
        if (!journey.isRepeat) {
            journey.step = journey.steps.poll()
            journey.cookies = []
        }
        journey.request = journey.redirect ?: Request.of(journey.step, values, journey.user, vars.get('baseUrl'))
        journey.request.putInto(sampler, journey.user.jar)
        sampler.name = journey.step.name
        vars.put('timeoutMs', String.valueOf((long) (journey.step.timeoutSeconds * 1000)))
    }

    void judge(vars, result) {
        def journey = vars.getObject('journey')
        def thread = JMeterContextService.context.thread
        thread.endTime = journey.endMs
        if (!journey.isRepeat) journey.deadlineMs = result.startTime + (long) (journey.step.timeoutSeconds * 1000)
        def reply = new Reply(result: result, cookies: journey.cookies)
        result.successful = false
        // The result file gets no path or query, which may hold a token. Its data type tells what begins no journey.
        result.setURL(new URL(vars.get('baseUrl')))
        result.responseMessage = result.responseMessage?.replaceAll(/https?:\/\/\S+/, vars.get('baseUrl'))
        if (journey.flow == null || journey.isRepeat) result.dataType = journey.flow == null ? 'setup' : 'repeat'
        List set = reply.header('Set-Cookie').findResults { Jar.parse(it, new URL(journey.request.url)) }
        List freshCookies = journey.user.jar.keep(set)
        journey.cookies.addAll(set)

        def outcome = judgeReply(journey, reply, vars.get('baseUrl'))
        boolean hasFailed = outcome instanceof String
        result.successful = !hasFailed
        notes?.secrets(journey, freshCookies)
        journey.redirect = outcome instanceof Request ? outcome : null
        journey.isRepeat = journey.redirect || !outcome
        vars.put('pauseMs', String.valueOf(pauseMs(journey, hasFailed)))
        // A step that has begun is finished, also after the load's duration.
        if (journey.isRepeat) thread.endTime = Long.MAX_VALUE
        if (hasFailed) {
            if (result.responseCode.isInteger() && !(outcome ==~ /HTTP \d+(, marked as failed)?/))
                result.addAssertionResult(new AssertionResult(journey.step.name).setResultForFailure(outcome))
            if (journey.flow == null) journey.user.isIn = false
            notes?.failure(journey, outcome, reply)
        }
        if (journey.isRepeat || (!hasFailed && journey.steps)) vars.put('hasStep', 'true')
        else journey.then?.call()
    }

    /** Gives the redirect to follow, why the step failed, or else whether it is done. */
    def judgeReply(Map journey, Reply reply, String baseUrl) {
        Map step = journey.step
        def result = reply.result
        if (!result.responseCode.isInteger()) return result.responseMessage.replaceFirst('^Non HTTP response message: ', '') ?: 'no response'
        int status = result.responseCode.toInteger()
        if (status in step.redirects) return journey.request.redirected(status, reply.header('Location')[0], baseUrl)
        if (!(status in step.okStatuses)) return 'HTTP ' + status + (status < 400 ? ', marked as failed' : '')
        if (step.until) {
            String awaited = reply.firstFailure(step.until.checks, values, journey.user)
            journey.untilPauseMs = anyOf(step.until.pauseMs)
            if (awaited) return result.currentTimeInMillis() + journey.untilPauseMs >= journey.deadlineMs ? awaited : false
            if (result.endTime >= journey.deadlineMs) return step.until.checks[0].failure
        }
        reply.firstFailure(step.checks, values, journey.user) ?: true
    }

    long pauseMs(Map journey, boolean hasFailed) {
        if (journey.redirect) return 0
        if (journey.isRepeat) return journey.untilPauseMs
        // A failure keeps the pauses of the steps that it skips too, or a server that fails would get more load.
        (isTrial ? [] : hasFailed ? [journey.step, *journey.steps] : [journey.step]).sum(0L) { anyOf(it.thinkMs) }
    }
}
