import java.util.regex.Pattern
import org.apache.jmeter.config.Arguments
import org.apache.jmeter.protocol.http.control.Header
import org.apache.jmeter.protocol.http.control.HeaderManager
import org.apache.jmeter.protocol.http.util.HTTPArgument

/** What a step sends, and where a redirect leads. */
class Request {
    static final int MOST_REDIRECTS = 10
    static final Pattern NOT_OF_A_URL = ~'%(?!\\p{XDigit}{2})|[^\\w%!$&\'()*+,./:;=?@~-]'
    String method
    String url
    Map headers
    byte[] body
    int hops

    static Request of(Map step, Values values, User user, String baseUrl) {
        new Request(
            method: step.method,
            url: values.fill((step.server ?: [baseUrl]) + step.path, user),
            headers: step.headers.collectEntries { [it[0], values.fill(it[1], user).trim()] },
            body: step.body == null ? null : values.fillBody(step.body, user))
    }

    static String origin(URL url) {
        (url.protocol + '://' + url.authority).toLowerCase().replaceFirst('^(http:.*):80$|^(https:.*):443$', '$1$2')
    }

    /** The request that follows a redirect, as a browser makes it; or why none does. */
    def redirected(int status, String location, String baseUrl) {
        if (!location) return 'HTTP ' + status + ', marked as failed'
        URL from = new URL(url), to
        try {
            // Given only a query, Java would drop the last part of the path.
            to = new URL(from, location.startsWith('?') ? from.path + location : location)
        } catch (MalformedURLException ignored) {
            return 'HTTP ' + status + ' to another server'
        }
        boolean stays = origin(to) == origin(from)
        if (!stays && origin(to) != origin(new URL(baseUrl))) return 'HTTP ' + status + ' to another server'
        if (hops == MOST_REDIRECTS) return 'more than ' + MOST_REDIRECTS + ' redirects'
        boolean becomesGet = status == 303 ? method != 'HEAD' : status < 303 && method == 'POST'
        new Request(
            method: becomesGet ? 'GET' : method,
            // A header is read as Latin-1, which has one character for each byte.
            url: origin(to) + (to.path ? '' : '/') + to.file.replaceAll(NOT_OF_A_URL) { String.format('%%%02X', it.codePointAt(0)) },
            // A login's own server may lead on to the target, which gets none of the secrets that were for that server.
            headers: headers.findAll { it.key.toLowerCase().startsWith('content-') ? !becomesGet : stays },
            body: becomesGet ? null : body,
            hops: hops + 1)
    }

    void putInto(sampler, Jar jar) {
        Map all = new LinkedHashMap(headers)
        List cookies = jar.pairsFor(new URL(url))
        if (cookies) {
            String name = all.keySet().find { it.equalsIgnoreCase('Cookie') } ?: 'Cookie'
            all[name] = [all[name], *cookies].findAll().join('; ')
        }
        ExactClient.useIn(sampler)
        sampler.method = method
        sampler.path = url
        sampler.headerManager = new HeaderManager().tap { manager -> all.each { name, value -> manager.add(new Header(name, value)) } }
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
}
