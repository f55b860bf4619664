import org.apache.http.client.utils.DateUtils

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
            domain: domain ?: url.host.toLowerCase(), isHostOnly: !domain,
            path: given.path?.startsWith('/') ? given.path : url.path.take(url.path.lastIndexOf('/')) ?: '/',
            endMs: maxAge ==~ /-?\d+/ ? System.currentTimeMillis() + maxAge.toDouble() * 1000 :
                given.expires ? DateUtils.parseDate(given.expires.replace('-', ' '), DATES)?.time : null,
            isForeign: domain && !('.' + url.host.toLowerCase()).endsWith('.' + domain),
        ]
    }

    /** Gives those whose values are new to it. */
    List keep(List set) {
        List fresh = set.findAll { !(it.value in cookies.values().collect { kept -> kept.value }) }
        for (cookie in set) if (!cookie.isForeign) cookies.put([cookie.name, cookie.path, cookie.domain], cookie)
        fresh
    }

    List pairsFor(URL url) {
        String host = url.host.toLowerCase()
        cookies.values()
            .findAll { host == it.domain || (!it.isHostOnly && host.endsWith('.' + it.domain)) }
            .findAll { (url.protocol == 'https' || !it.isSecure) && (it.endMs == null || it.endMs > System.currentTimeMillis()) }
            .findAll { url.path == it.path || url.path.startsWith(it.path.endsWith('/') ? it.path : it.path + '/') }
            .sort(false) { -it.path.length() }
            .collect { it.name + '=' + it.value }
    }
}
