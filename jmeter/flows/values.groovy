import groovy.json.JsonGenerator
import java.time.Instant
import java.time.format.DateTimeFormatter
import java.time.format.DateTimeFormatterBuilder
import java.util.concurrent.ThreadLocalRandom

/** Fills templates, escaping each value for where it lands. */
class Values {
    static final JsonGenerator JSON = new JsonGenerator.Options().disableUnicodeEscaping().build()
    static final DateTimeFormatter ISO = new DateTimeFormatterBuilder().appendInstant(3).toFormatter()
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
        if (piece.timestamp == 'iso') return [text: ISO.format(Instant.now())]
        if (piece.timestamp) return [text: System.currentTimeMillis().intdiv(piece.timestamp == 's' ? 1000 : 1).toString(), isJson: true]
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
