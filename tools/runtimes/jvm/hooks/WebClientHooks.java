package loadlab.probe;

import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;

/**
 * Spring's WebClient, above its connectors and below its filters. No Mono is wrapped: the hooks note three that Spring
 * builds, for the user's call, for the reply's headers and for its body, and watch the signals of their subscribers.
 */
final class WebClientHooks {
  private static final String SPRING = "org/springframework/web/reactive/function/client/";
  private static final String REACTOR = "reactor/core/publisher/";
  private static final String SUBSCRIBERS = REACTOR + "Flux(Map|MapFuseable|OnAssembly)\\$\\w+Subscriber";

  private final Recorder recorder;
  private final Reflection reflection;
  /** Where the user built a call, by its Mono and by that Mono's subscribers. */
  private final WeakIdentityMap<Context> origins = new WeakIdentityMap<>();
  /** A method and a URL, by the Mono that sends them. */
  private final WeakIdentityMap<Object[]> requests = new WeakIdentityMap<>();
  /** By their subscribers, their reply and their body. */
  private final WeakIdentityMap<Exchange> exchanges = new WeakIdentityMap<>();

  private static final class Exchange {
    Call call;
    Context context;
    /** The subscriber whose end is the call's: the headers', then the body's. Weak, as it is a key to this. */
    volatile WeakReference<Object> reader;
    volatile boolean hasHeaders;
    volatile boolean isStream;

    boolean isReadBy(Object subscriber) {
      WeakReference<Object> current = reader;
      return current != null && current.get() == subscriber;
    }
  }

  WebClientHooks(Recorder recorder, Reflection reflection) {
    this.recorder = recorder;
    this.reflection = reflection;
  }

  List<Hook> list() {
    return Arrays.asList(
        new Hook(SPRING + "DefaultWebClient\\$DefaultRequestBodyUriSpec", "exchange", "", (spec, args) -> build()),
        new Hook(REACTOR + "MonoDefer(Contextual)?", "subscribe", "", (mono, args) -> subscribe(mono, args[0])),
        new Hook(SPRING + "ExchangeFunctions\\$DefaultExchangeFunction", "exchange", "", (self, args) -> note(args[0])),
        new Hook(REACTOR + "MonoMap(Fuseable)?", "subscribeOrReturn", "", (mono, args) -> send(mono, args[0])),
        new Hook(SPRING + "DefaultClientResponse", "body", "", (reply, args) -> noteBody(reply)),
        new Hook(REACTOR + "(Mono|Flux)OnAssembly", "subscribeOrReturn", "", (body, args) -> readBody(body)),
        new Hook(SUBSCRIBERS, "onNext", "", (subscriber, args) -> receive(subscriber, args[0])),
        new Hook(SUBSCRIBERS, "onComplete", "", (subscriber, args) -> end(subscriber, null)),
        new Hook(SUBSCRIBERS, "onError", "", (subscriber, args) -> end(subscriber, (Throwable) args[0])),
        new Hook(SUBSCRIBERS, "cancel", "", (subscriber, args) -> cancel(subscriber)));
  }

  private Hook.Exit build() {
    Context origin = new Context(Context.current().request, recorder.frames(), Context.Kind.TASK);
    return (mono, error) -> origins.put(unwrap(mono, "MonoDefer"), origin);
  }

  /** A Mono may outlive the request that built it, and be subscribed to by others. */
  private Hook.Exit subscribe(Object mono, Object subscriber) {
    Context built = origins.get(mono);
    if (built == null) return null;
    Context now = Context.current();
    boolean isBuilders = now.kind != Context.Kind.HANDLER && built.request != null && !built.request.hasEnded();
    List<Frame> frames = built.origin.isEmpty() ? recorder.frames() : built.origin;
    origins.put(subscriber, new Context(isBuilders ? built.request : now.request, frames, Context.Kind.TASK));
    return null;
  }

  private Hook.Exit note(Object request) throws ReflectiveOperationException {
    Object[] target = {reflection.call(request, "method"), reflection.call(request, "url")};
    return Context.enterDriver((mono, error) -> requests.put(unwrap(mono, "MonoMap"), target));
  }

  private Hook.Exit send(Object mono, Object subscriber) throws ReflectiveOperationException {
    Object[] target = requests.get(mono);
    if (target == null) return null;
    Exchange exchange = new Exchange();
    exchange.context = findOrigin(subscriber);
    exchange.call = recorder.http(target[0], target[1], exchange.context);
    return watch(exchange);
  }

  /** A filter may have changed threads, but its subscribers still lead to the user's. */
  private Context findOrigin(Object subscriber) throws ReflectiveOperationException {
    Stream<?> downstream = (Stream<?>) reflection.call(subscriber, "actuals");
    return Stream.concat(Stream.of(subscriber), downstream == null ? Stream.empty() : downstream)
        .map(origins::get)
        .filter(Objects::nonNull)
        .findFirst()
        .orElseGet(() -> new Context(Context.current().request, recorder.frames(), Context.Kind.TASK));
  }

  private Hook.Exit noteBody(Object reply) throws ReflectiveOperationException {
    Exchange exchange = exchanges.get(reflection.field(reply, "response"));
    return exchange == null ? null : (body, error) -> exchanges.put(body, exchange);
  }

  private Hook.Exit readBody(Object body) {
    Exchange exchange = exchanges.get(body);
    if (exchange == null) return null;
    exchange.isStream = Reflection.isA(body, "reactor.core.publisher.Flux");
    return watch(exchange);
  }

  private Hook.Exit watch(Exchange exchange) {
    return (subscriber, error) -> {
      exchange.reader = new WeakReference<>(subscriber);
      exchanges.put(subscriber, exchange);
    };
  }

  /** What a signal sets off, such as the next call, is the same request's work. */
  private Hook.Exit receive(Object subscriber, Object value) {
    Exchange exchange = exchanges.get(subscriber);
    if (exchange == null) return null;
    if (exchange.hasHeaders) return exchange.isStream ? exchange.context.enter(null) : end(subscriber, null);
    exchange.hasHeaders = true;
    exchange.reader = null;
    exchanges.put(value, exchange);
    // A body that nobody asks for now may never be read.
    return exchange.context.enter(
        (result, error) -> {
          if (exchange.reader == null) exchange.call.end(null);
        });
  }

  private Hook.Exit end(Object subscriber, Throwable error) {
    Exchange exchange = exchanges.get(subscriber);
    if (exchange == null) return null;
    if (exchange.isReadBy(subscriber)) exchange.call.end(error);
    return exchange.context.enter(null);
  }

  /** To leave a stream early is no failure. */
  private Hook.Exit cancel(Object subscriber) {
    Exchange exchange = exchanges.get(subscriber);
    if (exchange == null || !exchange.isReadBy(subscriber)) return null;
    exchange.call.end(exchange.isStream ? null : new CancellationException());
    return null;
  }

  /** Reactor's debug mode and tracers wrap each operator. */
  private Object unwrap(Object mono, String operator) throws ReflectiveOperationException {
    if (mono == null || mono.getClass().getSimpleName().startsWith(operator)) return mono;
    return unwrap(reflection.field(mono, "source"), operator);
  }
}
