import groovy.json.JsonSlurperClassic
import java.util.concurrent.ThreadLocalRandom
import java.util.regex.Pattern
import org.jsoup.parser.Parser

/** The parts of a reply that a step can expect or capture. */
class Reply {
    def result
    /** All that its step has set. */
    List cookies
    /** Picks the item of [*]. */
    final double chance = ThreadLocalRandom.current().nextDouble()
    @Lazy String body = new String(result.responseData, 'UTF-8').replaceFirst('^\uFEFF', '')
    @Lazy List headers = result.responseHeaders.readLines().drop(1).findAll { it.contains(':') }.collect { it.split(':', 2)*.trim() }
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

    /** The one value at the path in a list, or none. */
    static List valuesAt(node, List path, double chance) {
        if (!path) return [node]
        def key = path.head()
        if (node instanceof Map) return node.containsKey(key) ? valuesAt(node.get(key), path.tail(), chance) : []
        if (!(node instanceof List) || key instanceof String) return []
        if (key != null) return key >= -node.size() && key < node.size() ? valuesAt(node[key], path.tail(), chance) : []
        double first = chance * node.size()
        (0..<node.size()).findResult([]) { offset ->
            valuesAt(node[((int) first + offset) % node.size()], path.tail(), first % 1).with { it[0] == null ? null : it }
        }
    }

    static String decoded(String text, String kind) {
        if (kind == 'html') return text.replaceAll(/&#?\w+;/) { Parser.unescapeEntities(it, false) }
        kind == 'url' ? text.replaceAll(/(?:%\p{XDigit}{2})+/) { URLDecoder.decode(it, 'UTF-8') } : text
    }

    Map jsonAt(List path) {
        List found = valuesAt(json, [0] + path, chance)
        if (!found) return null
        def node = found[0]
        if (node instanceof String) return [text: node]
        [text: node instanceof BigDecimal ? node.stripTrailingZeros().toPlainString() : Values.JSON.toJson(node), isJson: true]
    }

    Map valueAt(Map source) {
        if (source.json != null) return jsonAt(source.json)
        String text
        if (source.header) text = header(source.header).with { it ? it.join(', ') : null }
        else if (source.cookie) text = cookies.reverse().findResult { it.name == source.cookie ? Jar.unquoted(it.value) : null }
        else text = source.status ? result.responseCode : body
        if (source.pattern && text != null) {
            def match = Pattern.compile(source.pattern).matcher(text)
            text = !match.find() ? null : match.groupCount() > 0 && match.group(1) != null ? match.group(1) : match.group()
        }
        text == null ? null : [text: decoded(text, source.decode)]
    }

    /** Holds it to a step's expectations, and takes its captures. */
    String firstFailure(List checks, Values values, User user) { checks.find { !holds(it, values, user) }?.failure }

    boolean holds(Map check, Values values, User user) {
        Map value = valueAt(check.source)
        if (value == null || (check.captureAs && value.isJson && value.text == 'null')) return false
        if (check['equals'] != null && value.text != values.fill(check['equals'], user)) return false
        if (check['contains'] != null && !value.text.contains(values.fill(check['contains'], user))) return false
        if (check.captureAs) user.captured.put(check.captureAs, value)
        true
    }
}
