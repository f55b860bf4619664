package com.example.drivers;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.IntStream;

/** Each route hands its query to other threads, which outlive the request. */
final class Tasks {
  static final ExecutorService POOL = Executors.newFixedThreadPool(1);
  private static final ScheduledExecutorService TIMER = Executors.newScheduledThreadPool(1);
  private static final ForkJoinPool FORKS = new ForkJoinPool(2);

  private Tasks() {}

  static void addRoutes() {
    Main.ROUTES.put("/one", Databases::selectOne);
    Main.ROUTES.put("/submit", () -> POOL.submit(Databases::selectOne).get()); // FAULT:submit
    Main.ROUTES.put("/schedule", () -> TIMER.schedule(Databases::selectOne, 5, MILLISECONDS).get()); // FAULT:schedule
    Main.ROUTES.put("/fork-join", () -> FORKS.submit(Databases::selectOne).get()); // FAULT:fork-join
    Main.ROUTES.put("/supply", () -> CompletableFuture.supplyAsync(Tasks::select).get()); // FAULT:supply
    Main.ROUTES.put("/stage", () -> inBackground().thenApplyAsync(done -> select(), POOL).get()); // FAULT:stage
    Main.ROUTES.put("/execute", Tasks::execute);
    Main.ROUTES.put("/thread", Tasks::startThread);
    Main.ROUTES.put("/parallel", () -> IntStream.range(0, 8).parallel().filter(each -> select() != null).count());
    Main.ROUTES.put("/periodic", Tasks::repeat);
  }

  private static Object select() {
    return Main.answer("/one");
  }

  private static CompletableFuture<Object> inBackground() {
    CompletableFuture<Object> done = new CompletableFuture<>();
    TIMER.scheduleAtFixedRate(() -> done.complete(null), 50, Integer.MAX_VALUE, MILLISECONDS);
    return done;
  }

  private static Object execute() {
    CompletableFuture<Object> result = new CompletableFuture<>();
    POOL.execute(() -> result.complete(select())); // FAULT:execute
    return result.join();
  }

  private static Object startThread() {
    CompletableFuture<Object> result = new CompletableFuture<>();
    new Thread(() -> result.complete(select())).start(); // FAULT:thread
    return result.join();
  }

  private static Object repeat() {
    CompletableFuture<Object> result = new CompletableFuture<>();
    TIMER.scheduleAtFixedRate(() -> result.complete(select()), 5, Integer.MAX_VALUE, MILLISECONDS);
    return result.join();
  }
}
