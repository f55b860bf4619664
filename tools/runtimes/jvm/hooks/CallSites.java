package loadlab.probe;

import java.util.ArrayList;
import java.util.List;

/** Picks out of a stack the user's frames that made a call. */
final class CallSites {
  private static final int MAX_FRAMES = 6;

  private final OwnCode ownCode;
  private final Frames frames;

  CallSites(OwnCode ownCode) {
    this.ownCode = ownCode;
    frames = new Frames(ownCode);
  }

  /** All start at the leaf. `origin` led to this stack from another. */
  List<Frame> find(StackTraceElement[] stack, List<Frame> origin) {
    List<Frame> found = new ArrayList<>();
    Frame proxied = null;
    for (int index = 1; index < stack.length && found.size() < MAX_FRAMES; index++) {
      StackTraceElement element = stack[index];
      if (ownCode.isOwn(element)) {
        // An aspect only passes the call on.
        if (!stack[index - 1].getClassName().endsWith("JoinPoint")) found.add(frames.frameOf(element, false));
      } else if (isFilterChain(element)) break;
      else if (proxied == null) proxied = findBehindProxy(element);
    }
    // A handler's own @Transactional takes the connection before the handler is on the stack.
    if (found.isEmpty() && proxied != null) found.add(proxied);
    found.addAll(origin.subList(0, Math.min(origin.size(), MAX_FRAMES - found.size())));
    return found;
  }

  /** Above it lie the filters that only passed the request on. */
  private static boolean isFilterChain(StackTraceElement element) {
    return element.getMethodName().equals("doFilter") && element.getClassName().contains("Chain");
  }

  private Frame findBehindProxy(StackTraceElement element) {
    String proxy = element.getClassName();
    if (!"<generated>".equals(element.getFileName()) || !proxy.contains("$$")) return null;
    String name = proxy.substring(0, proxy.indexOf("$$"));
    StackTraceElement method = new StackTraceElement(name, element.getMethodName(), Sources.guessFile(name), 0);
    return ownCode.isOwn(method) ? frames.frameOf(method, false) : null;
  }
}
