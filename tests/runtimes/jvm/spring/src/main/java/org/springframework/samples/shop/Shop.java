package org.springframework.samples.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.OneToMany;
import jakarta.persistence.Table;
import jakarta.servlet.Filter;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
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
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;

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
