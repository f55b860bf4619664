import java.util.concurrent.ConcurrentHashMap

/** Tells loadlab of failures, and of the secrets that a server gave. */
class Notes {
    static final int KEPT_CHARACTERS = 8000
    /** Takes lines with <<. */
    def output
    Map described
    Map environment
    boolean isTrial
    final Set toldOf = ConcurrentHashMap.newKeySet()

    void failure(Map journey, String cause, Reply reply) {
        // Every failed login is told, since each takes a user out of the load.
        if (journey.flow != null && !isTrial && !toldOf.add(cause)) return
        User user = journey.user
        Request sent = journey.request
        boolean hasFile = journey.step.body?.any { it instanceof Map && it.file != null }
        String body = sent.body == null ? '' : hasFile ? '(' + sent.body.length + ' bytes)' : new String(sent.body, 'UTF-8')
        String code = reply.result.responseCode
        note('failure', [
            label: journey.step.name, flow: journey.flow, isLogin: journey.flow == null, cause: cause,
            sent: [method: sent.method, url: sent.url, headers: sent.headers, body: body.take(KEPT_CHARACTERS)],
            reply: !code.isInteger() ? null : [status: code.toInteger(), headers: reply.headers.collectEntries(), body: reply.body.take(KEPT_CHARACTERS)],
            secrets: described.secretColumns.collect { ['{{' + it + '}}', user.row.get(it)] } +
                user.captured.collect { name, value -> ['{{' + name + '}}', value.text] } +
                environment.collect { name, value -> ['$' + '{' + name + '}', value] } +
                user.jar.cookies.values().collect { ['***', Jar.unquoted(it.value)] },
        ])
    }

    /** The server may write them to its own log, which is kept with the run. */
    void secrets(Map journey, List cookies) {
        User user = journey.user
        def names = journey.step.checks*.captureAs.findAll { it in described.secretCaptures }
        def secrets = names.collect { ['{{' + it + '}}', user.captured.get(it)?.text ?: ''] }
        secrets += cookies.collect { ['***', Jar.unquoted(it.value)] }
        if (secrets) note('secrets', secrets)
    }

    synchronized void note(String kind, content) {
        output << 'loadlab-' + kind + ':' + Values.JSON.toJson(content).getBytes('UTF-8').encodeBase64() + '\n'
    }
}
