package org.springframework.samples.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.OneToMany;
import jakarta.persistence.Table;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletResponse;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.http.client.reactive.JdkClientHttpConnector;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** It lies in a framework's package, as Spring's own samples do. */
@SpringBootApplication
@RestController
public class Shop {
  private static final URI RATE = URI.create(System.getenv("RATES_URL") + "/rates/EUR?ms=100");

  private final Customers customers;
  private final HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  Shop(Customers customers) {
    this.customers = customers;
  }

  public static void main(String[] args) {
    SpringApplication.run(Shop.class, args);
  }

  @Bean
  static Filter passing() {
    return (request, response, chain) -> chain.doFilter(request, response);
  }

  @GetMapping("/health")
  public String health() {
    return "ok";
  }

  @GetMapping("/lazy")
  public List<Customer> list() {
    List<Customer> first = customers.findTop3ByOrderById(); // FAULT:lazy
    customers.count(); // FAULT:count
    return first;
  }

  @Transactional
  @GetMapping("/transaction")
  public long countInTransaction() {
    return customers.count();
  }

  @GetMapping("/callable")
  public Callable<Long> countLater() {
    return customers::count;
  }

  @GetMapping("/failure")
  public long fail() {
    throw new IllegalStateException();
  }

  @GetMapping("/send")
  public String send() throws Exception {
    return client.send(HttpRequest.newBuilder(RATE).build(), BodyHandlers.ofString()).body(); // FAULT:send
  }

  @GetMapping("/send-async")
  public CompletableFuture<Long> sendAsync() {
    var reply = client.sendAsync(HttpRequest.newBuilder(RATE).build(), BodyHandlers.ofString()); // FAULT:send-async
    return reply.thenApply(rate -> customers.count()); // FAULT:after-reply
  }

  @GetMapping("/rest-template")
  public String useRestTemplate() {
    return new RestTemplate().getForObject(RATE, String.class); // FAULT:rest-template
  }

  @GetMapping("/rest-client")
  public String useRestClient() {
    return RestClient.create().get().uri(RATE).retrieve().body(String.class); // FAULT:rest-client
  }
}

@RestController
class Reactive {
  private static final String RATE = System.getenv("RATES_URL") + "/rates/EUR?ms=100";
  private static final String STUCK = RATE + "00";
  private static final Duration MOMENT = Duration.ofMillis(10);
  private static final Duration PATIENCE = Duration.ofMillis(200);

  private final WebClient web = WebClient.create();
  private final Mono<String> shared = get(web, RATE);

  private static Mono<String> get(WebClient client, String url) {
    return client.get().uri(url).retrieve().bodyToMono(String.class); // FAULT:web-client
  }

  @GetMapping("/web-block")
  public String block() {
    get(web, STUCK);
    return get(web, RATE).block();
  }

  @GetMapping("/web-shared")
  public Mono<String> share() {
    return shared;
  }

  @GetMapping("/web-chain")
  public Mono<String> chain() {
    return Flux.range(0, 3).concatMap(turn -> get(web, RATE)).last();
  }

  /** The filter sends twice, from another thread. */
  @GetMapping("/web-filter")
  public Mono<String> filter() {
    WebClient.Builder twice =
        web.mutate().filter((request, next) -> next.exchange(request).delaySubscription(MOMENT).repeat(1).last());
    return get(twice.build(), RATE);
  }

  /** The JDK's client is called on the thread that gives the body. */
  @GetMapping("/web-jdk")
  public Mono<String> postByJdk() {
    var jdk = new JdkClientHttpConnector(HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build());
    var post = WebClient.builder().clientConnector(jdk).build().post().uri(RATE);
    Mono<String> body = Mono.just("secret").delayElement(MOMENT);
    return post.body(body, String.class).exchangeToMono(reply -> reply.bodyToMono(String.class)); // FAULT:web-jdk
  }

  @GetMapping("/web-cancel")
  public Mono<String> cancel() {
    return get(web, STUCK).timeout(PATIENCE, Mono.just("gave up"));
  }

  @GetMapping("/web-error")
  public Mono<String> fail() {
    var hasty = new ReactorClientHttpConnector(reactor.netty.http.client.HttpClient.create().responseTimeout(PATIENCE));
    return get(web.mutate().clientConnector(hasty).build(), STUCK).onErrorReturn("gave up");
  }

  @GetMapping("/web-stream")
  public Mono<Long> stream() {
    String own = "http://127.0.0.1:" + System.getenv("PORT") + "/drip";
    return web.get().uri(own).retrieve().bodyToFlux(String.class).count();
  }

  @GetMapping("/drip")
  public void drip(HttpServletResponse response) throws Exception {
    for (int line = 0; line < 3; line++) {
      response.getWriter().println(line);
      response.flushBuffer();
      Thread.sleep(100);
    }
  }

  @GetMapping("/bare-netty")
  public String useNetty() {
    var netty = reactor.netty.http.client.HttpClient.create();
    return netty.get().uri(RATE).responseContent().aggregate().asString().block();
  }
}

@Aspect
@Component
class Timing {
  @Around("execution(* findTop3ByOrderById())")
  public Object pass(ProceedingJoinPoint call) throws Throwable {
    return call.proceed();
  }
}

interface Customers extends JpaRepository<Customer, Integer> {
  List<Customer> findTop3ByOrderById();
}

@Entity
class Customer {
  @Id public int id;

  @OneToMany
  @JoinColumn(name = "customer_id")
  public List<Purchase> purchases;
}

@Entity
@Table(name = "orders")
class Purchase {
  @Id public int id;
}
