package loadlab.probe;

import static java.util.stream.Collectors.joining;
import static loadlab.probe.Output.quote;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/** Writes the beginning of each call, with its request and its frames. */
final class Recorder {
  private static final int MAX_STATEMENT = 8000;
  private static final Pattern PRIVATE_PARTS = Pattern.compile("(?s)(?<=://)[^/?#]*@|[?#;].*");

  private final CallLog log;
  private final CallSites sites;
  private final AtomicLong ids = new AtomicLong();
  volatile boolean isUnderLoad;

  Recorder(CallLog log, CallSites sites) {
    this.log = log;
    this.sites = sites;
  }

  Request request(Object label, Object method, Object path) {
    isUnderLoad = true;
    Request request = new Request(nextId(), log);
    String route = quote(method + " " + publicPart(path));
    log.add("request", ",\"id\":" + request.id + ",\"label\":" + quote((String) label) + ",\"route\":" + route);
    return request;
  }

  /** Null for a query of no request and from none of the user's code, such as a pool's check of an idle connection. */
  Call query(String statement, String system) {
    Request request = Context.current().request;
    List<Frame> frames = frames();
    if (request == null && frames.isEmpty()) return null;
    if (request != null) request.queryFrames = frames;
    String text = statement.substring(0, Math.min(statement.length(), MAX_STATEMENT));
    return begin("query", ",\"statement\":" + quote(text) + ",\"system\":" + quote(system), request, frames);
  }

  Call http(Object method, Object url) {
    return http(method, url, new Context(Context.current().request, frames(), Context.Kind.TASK));
  }

  /** For a call that was built elsewhere than it is sent. */
  Call http(Object method, Object url, Context from) {
    String fields = ",\"method\":" + quote(method.toString()) + ",\"url\":" + quote(publicPart(url));
    return begin("http", fields, from.request, from.origin);
  }

  Call pool(String name, long poolId, Number size) {
    String fields = ",\"pool\":" + quote(name) + ",\"poolId\":" + poolId + ",\"size\":" + size;
    return begin("pool", fields, Context.current().request, frames());
  }

  void release(Call taken) {
    log.add("release", ",\"id\":" + taken.id);
  }

  long nextId() {
    return ids.incrementAndGet();
  }

  List<Frame> frames() {
    return sites.find(new Throwable().getStackTrace(), Context.current().origin);
  }

  private Call begin(String type, String fields, Request request, List<Frame> frames) {
    Call call = new Call(nextId(), log);
    String list = frames.stream().map(frame -> "{" + formatFields(frame) + "}").collect(joining(",", ",\"frames\":[", "]"));
    log.add(type, ",\"id\":" + call.id + ",\"request\":" + (request == null ? null : request.id) + fields + list);
    return call;
  }

  static String formatFields(Frame frame) {
    String line = frame.line > 0 ? String.valueOf(frame.line) : "null";
    return "\"function\":" + quote(frame.function) + ",\"file\":" + quote(frame.file) + ",\"line\":" + line;
  }

  private static String publicPart(Object url) {
    return PRIVATE_PARTS.matcher(String.valueOf(url)).replaceAll("");
  }
}
