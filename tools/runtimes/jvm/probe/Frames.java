package loadlab.probe;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names frames as their author would. */
final class Frames {
  private static final int MAX_DEPTH = 64;
  private static final int MAX_REMEMBERED = 20_000;
  /** Java's `lambda$load$0`, Kotlin's `load$lambda$0` and Scala's `$anonfun$load$1`. */
  private static final Pattern LAMBDA = Pattern.compile("(?:lambda|\\$anonfun)\\$([^$]+).*|([^$]+)\\$lambda.*");

  private final OwnCode ownCode;
  private final Map<StackTraceElement, Frame> plain = new ConcurrentHashMap<>();
  private final Map<StackTraceElement, Frame> blocked = new ConcurrentHashMap<>();

  Frames(OwnCode ownCode) {
    this.ownCode = ownCode;
  }

  /** The frames nearest the leaf, root first, and the deepest own frame wherever it is. */
  List<Frame> describe(StackTraceElement[] stack, boolean isBlocked) {
    List<Frame> frames = new ArrayList<>();
    boolean hasOwn = false;
    for (int index = 0; index < stack.length && !(hasOwn && frames.size() == MAX_DEPTH); index++) {
      // The classes that the JVM makes for lambdas have a slash and an address in their names.
      if (stack[index].getClassName().indexOf('/') >= 0) continue;
      Frame frame = frameOf(stack[index], isBlocked && index == 0);
      hasOwn |= frame.isOwn;
      if (frames.size() < MAX_DEPTH) frames.add(frame);
      else if (frame.isOwn) frames.set(MAX_DEPTH - 1, frame);
    }
    Collections.reverse(frames);
    return frames;
  }

  Frame frameOf(StackTraceElement element, boolean isBlocked) {
    Map<StackTraceElement, Frame> known = isBlocked ? blocked : plain;
    if (known.size() > MAX_REMEMBERED) known.clear();
    return known.computeIfAbsent(element, unknown -> create(element, isBlocked));
  }

  private Frame create(StackTraceElement element, boolean isBlocked) {
    // A library's lines would only multiply the stacks.
    if (!ownCode.isOwn(element)) return new Frame(functionOf(element), Sources.fileOf(element), 0, false);
    String path = ownCode.findSource(element);
    int line = isBlocked ? ownCode.sources.findKeyword(path, element.getLineNumber()) : element.getLineNumber();
    return new Frame(functionOf(element), path, line, true);
  }

  private static String functionOf(StackTraceElement element) {
    String className = element.getClassName();
    String type =
        className.substring(className.lastIndexOf('.') + 1).replaceAll("\\$\\$.*|\\$\\d+|\\$$", "").replace('$', '.');
    String method = element.getMethodName();
    Matcher lambda = LAMBDA.matcher(method);
    if (lambda.matches()) return type + "." + lambda.group(lambda.group(1) == null ? 2 : 1) + " (lambda)";
    return method.equals("<init>") ? "new " + type : type + "." + method;
  }
}
