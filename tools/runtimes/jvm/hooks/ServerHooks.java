package loadlab.probe;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Requests: to the first filter or servlet of any container, and to the JDK's own server. */
final class ServerHooks {
  private static final String LABEL = "Loadlab-Label";
  /** A container answers a few by itself, as while it starts. */
  private static final int MAX_UNSEEN_REQUESTS = 20;

  private final Recorder recorder;
  private final Reflection reflection;
  private final CallLog log;
  private final WeakIdentityMap<Request> requests = new WeakIdentityMap<>();
  private final AtomicInteger unseenRequests = new AtomicInteger();

  ServerHooks(Recorder recorder, Reflection reflection, CallLog log) {
    this.recorder = recorder;
    this.reflection = reflection;
    this.log = log;
  }

  List<Hook> list() {
    return Arrays.asList(
        servlet("javax"),
        servlet("jakarta"),
        new Hook("com/sun/net/httpserver/Filter\\$Chain", "doFilter", "", (chain, args) -> beginExchange(args[0])),
        new Hook("sun/net/httpserver/ExchangeImpl", "close", "", (exchange, args) -> endExchange(exchange)),
        // The reply is written. A handler need not close the exchange.
        new Hook(
            "sun/net/httpserver/ServerImpl",
            "addEvent",
            "",
            (server, args) -> endExchange(reflection.field(args[0], "exchange"))),
        unhooked("Netty", "io/netty/handler/codec/http/HttpRequestDecoder", "createMessage"),
        unhooked("Undertow without servlets", "io/undertow/server/Connectors", "executeRootHandler"),
        unhooked("Jetty without servlets", "org/eclipse/jetty/server/Server", "handle"),
        unhooked("Grizzly", "org/glassfish/grizzly/http/server/HttpHandler", "doHandle"),
        unhooked("Helidon", "io/helidon/webserver/http/HttpRouting(Impl)?", "route"),
        unhooked("Akka or Pekko HTTP", "(akka|org/apache/pekko)/http/scaladsl/model/HttpRequest", "<init>"),
        unhooked("gRPC", "io/grpc/internal/ServerCallImpl", "<init>"));
  }

  private Hook servlet(String root) {
    String descriptor = "\\(L" + root + "/servlet/ServletRequest;L" + root + "/servlet/ServletResponse;";
    return new Hook(Hook.ANY_CLASS, "doFilter service", descriptor, (self, args) -> beginServlet(args[0], root));
  }

  private Hook.Exit beginServlet(Object wrapped, String root) throws ReflectiveOperationException {
    if (Context.current().kind == Context.Kind.HANDLER) return null;
    Object original = unwrap(wrapped, root);
    // An asynchronous request comes again for its reply, and a failed one for its error page.
    Object dispatch = reflection.call(wrapped, "getDispatcherType");
    if (dispatch != null && !dispatch.toString().equals("REQUEST")) return handle(requests.get(original), null);

    Object label = reflection.callWith(wrapped, "getHeader", String.class, LABEL);
    Object path = reflection.call(wrapped, "getRequestURI");
    Request request = recorder.request(label, reflection.call(wrapped, "getMethod"), path);
    requests.put(original, request);
    return handle(
        request,
        (result, error) -> {
          if (error != null || !endOnCompletion(original, request, root)) request.end(error);
        });
  }

  private Object unwrap(Object request, String root) throws ReflectiveOperationException {
    boolean isWrapper = Reflection.isA(request, root + ".servlet.ServletRequestWrapper");
    return isWrapper ? unwrap(reflection.call(request, "getRequest"), root) : request;
  }

  /** Says whether the request goes on after its handler has returned. */
  private boolean endOnCompletion(Object original, Request request, String root) throws ReflectiveOperationException {
    if (!Boolean.TRUE.equals(reflection.call(original, "isAsyncStarted"))) return false;
    Class<?> type = Class.forName(root + ".servlet.AsyncListener", false, original.getClass().getClassLoader());
    InvocationHandler listen =
        (listener, method, args) -> {
          if (method.getDeclaringClass() == Object.class) return method.invoke(request, args);
          if (method.getName().equals("onComplete")) request.end(null);
          // The container drops its listeners when the request turns asynchronous again.
          if (method.getName().equals("onStartAsync") && !addListener(args[0], type, listener)) request.end(null);
          return null;
        };
    return addListener(original, type, Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, listen));
  }

  private boolean addListener(Object owner, Class<?> type, Object listener) throws ReflectiveOperationException {
    try {
      reflection.callWith(reflection.call(owner, "getAsyncContext"), "addListener", type, listener);
      return true;
    } catch (InvocationTargetException completedMeanwhile) {
      return false;
    }
  }

  private Hook.Exit beginExchange(Object exchange) throws ReflectiveOperationException {
    if (Context.current().kind == Context.Kind.HANDLER) return null;
    Object label = reflection.callWith(reflection.call(exchange, "getRequestHeaders"), "getFirst", String.class, LABEL);
    Object path = reflection.call(reflection.call(exchange, "getRequestURI"), "getRawPath");
    Request request = recorder.request(label, reflection.call(exchange, "getRequestMethod"), path);
    requests.put(reflection.field(exchange, "impl"), request);
    return handle(
        request,
        (result, error) -> {
          if (error != null) request.end(error);
        });
  }

  private Hook.Exit endExchange(Object exchange) {
    Request request = requests.remove(exchange);
    if (request != null) request.end(null);
    return null;
  }

  private static Hook.Exit handle(Request request, Hook.Exit then) {
    return new Context(request, Collections.emptyList(), Context.Kind.HANDLER).enter(then);
  }

  private Hook unhooked(String server, String classes, String method) {
    return new Hook(
        classes,
        method,
        "",
        (self, args) -> {
          if (recorder.isUnderLoad || unseenRequests.incrementAndGet() < MAX_UNSEEN_REQUESTS) return null;
          log.problem("The JVM probe has no hook for the requests of " + server + ", so calls have no label.");
          recorder.isUnderLoad = true;
          return null;
        });
  }
}
