package loadlab.probe;

import java.net.HttpURLConnection;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Outgoing requests, in the clients that RestTemplate, RestClient, Feign and Retrofit stand on. */
final class HttpHooks {
  private static final String JDK = "jdk/internal/net/http/HttpClientImpl";
  private static final String URL_CONNECTION =
      "sun/net/www/protocol/(http/HttpURLConnection|https/AbstractDelegateHttpsURLConnection)";
  private static final String APACHE =
      "org/apache/(http/impl/client|hc/client5/http/impl/classic)/(Internal|Minimal|Abstract)HttpClient";
  private static final String OK_HTTP = "okhttp3/(internal/connection/)?RealCall";
  private static final String SPRING_ON_NETTY =
      "org/springframework/http/client/Reactor(ClientHttp|NettyClient)Request";

  private final Recorder recorder;
  private final Reflection reflection;
  private final CallLog log;
  private final WeakIdentityMap<Call> calls = new WeakIdentityMap<>();
  /** The JDK's requests that WebClientHooks records. */
  private final WeakIdentityMap<Boolean> fromWebClient = new WeakIdentityMap<>();

  HttpHooks(Recorder recorder, Reflection reflection, CallLog log) {
    this.recorder = recorder;
    this.reflection = reflection;
    this.log = log;
  }

  List<Hook> list() {
    return Arrays.asList(
        new Hook(JDK, "send sendAsync", "", (client, args) -> sendByJdk(args[0])),
        new Hook(
            "org/springframework/http/client/reactive/JdkClientHttpRequest",
            "getNativeRequest",
            "",
            (self, args) -> (request, error) -> fromWebClient.put(request, true)),
        new Hook(SPRING_ON_NETTY, "executeInternal", "", (request, args) -> sendByNetty(request)),
        new Hook("reactor/netty/http/client/HttpClient", "request", "", (client, args) -> nameBareNetty()),
        new Hook(URL_CONNECTION, "connect getOutputStream", "\\(\\)", (self, args) -> useConnection(self, false)),
        new Hook(URL_CONNECTION, "getInputStream", "\\(\\)", (self, args) -> useConnection(self, true)),
        new Hook(URL_CONNECTION, "disconnect", "\\(\\)", (self, args) -> end(calls.get(self))),
        new Hook(APACHE, "doExecute", ".*\\).*/CloseableHttpResponse;", (self, args) -> sendByApache(args)),
        new Hook(OK_HTTP, "execute enqueue", "", (call, args) -> sendByOkHttp(call)),
        new Hook(
            OK_HTTP,
            "getResponseWithInterceptorChain getResponseWithInterceptorChain$okhttp",
            "",
            (call, args) -> end(calls.remove(call))));
  }

  private Hook.Exit sendByJdk(Object request) throws ReflectiveOperationException {
    if (Context.isInDriver() || request == null || fromWebClient.get(request) != null) return null;
    Call call = recorder.http(reflection.call(request, "method"), reflection.call(request, "uri"));
    return Context.enterDriver(
        (result, error) -> {
          if (!(result instanceof CompletableFuture)) call.end(error);
          else ((CompletableFuture<?>) result).whenComplete((reply, failure) -> call.end(failure));
        });
  }

  /** RestClient picks Reactor Netty wherever WebClient has brought it along. */
  private Hook.Exit sendByNetty(Object request) throws ReflectiveOperationException {
    if (Context.isInDriver()) return null;
    Call call = recorder.http(reflection.call(request, "getMethod"), reflection.call(request, "getURI"));
    return Context.enterDriver(end(call));
  }

  private Hook.Exit nameBareNetty() {
    if (!Context.isInDriver()) log.unhooked("Reactor Netty HTTP client");
    return null;
  }

  /** Any of three methods may send the request, and each can be called again. */
  private Hook.Exit useConnection(Object self, boolean readsReply) {
    if (Context.isInDriver()) return null;
    HttpURLConnection connection = (HttpURLConnection) self;
    if (calls.get(self) == null) {
      boolean turnsToPost = connection.getDoOutput() && connection.getRequestMethod().equals("GET");
      calls.put(self, recorder.http(turnsToPost ? "POST" : connection.getRequestMethod(), connection.getURL()));
    }
    Call call = calls.get(self);
    return Context.enterDriver(
        (result, error) -> {
          // It throws for a status of 400 and above, which other clients give as a reply.
          if (error != null) call.end((Integer) reflection.field(self, "responseCode") > 0 ? null : error);
          else if (readsReply) call.end(null);
        });
  }

  private Hook.Exit sendByApache(Object[] args) throws ReflectiveOperationException {
    Object host = args[0];
    Object request = args[1];
    if (Context.isInDriver() || request == null) return null;
    boolean isVersion4 = Reflection.isA(request, "org.apache.http.HttpRequest");
    Object line = isVersion4 ? reflection.call(request, "getRequestLine") : request;
    String url = String.valueOf(reflection.call(line, "getUri"));
    if (url.startsWith("/") && host != null) url = reflection.call(host, "toURI") + url;
    return end(recorder.http(reflection.call(line, "getMethod"), url));
  }

  private Hook.Exit sendByOkHttp(Object self) throws ReflectiveOperationException {
    if (Context.isInDriver()) return null;
    Object request = reflection.call(self, "request");
    Call call = recorder.http(reflection.call(request, "method"), reflection.call(request, "url"));
    calls.put(self, call);
    return (result, error) -> {
      if (error != null) call.end(error);
    };
  }

  private static Hook.Exit end(Call call) {
    return call == null ? null : (result, error) -> call.end(error);
  }
}
