package com.example.shop;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.LinkedList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.sample.text.Log;
import org.sample.text.Retry;

final class Orders {
  private static final long DELAY_MS = 200;

  private final String fault;
  private final ScheduledExecutorService elsewhere = Executors.newSingleThreadScheduledExecutor();
  private final Object monitor = new Object();
  private final ReentrantLock lock = new ReentrantLock();
  private final Semaphore places = new Semaphore(3, true);
  private volatile Object result;

  Orders(String fault) {
    this.fault = fault;
  }

  void handle(HttpExchange exchange) throws IOException {
    if (fault.equals("awaited")) {
      later(() -> Main.answer(exchange));
      return;
    }
    try {
      load();
    } catch (Exception error) {
      throw new IOException(error);
    }
    Main.answer(exchange);
  }

  private void load() throws Exception {
    if (fault.equals("sleep")) Thread.sleep(DELAY_MS); // FAULT:sleep
    if (fault.equals("wait")) later(() -> {}).get(); // FAULT:wait
    if (fault.equals("library")) Retry.backOff(DELAY_MS); // FAULT:library
    if (fault.equals("logging")) Log.write(20); // FAULT:logging
    if (fault.equals("lock")) underMonitor();
    if (fault.equals("reentrant")) underLock();
    if (fault.equals("limit")) withinLimit();
    if (fault.equals("loop")) checksum();
    if (fault.equals("memory")) copyAll();
    if (fault.equals("io")) askDatabase();
  }

  private Future<?> later(Runnable task) {
    return elsewhere.schedule(task, DELAY_MS, TimeUnit.MILLISECONDS);
  }

  private void underMonitor() throws InterruptedException {
    synchronized (monitor) { // FAULT:lock
      Thread.sleep(20);
    }
  }

  private void underLock() throws InterruptedException {
    lock.lock(); // FAULT:reentrant
    try {
      Thread.sleep(20);
    } finally {
      lock.unlock();
    }
  }

  private void withinLimit() throws InterruptedException {
    places.acquire(); // FAULT:limit
    try {
      Thread.sleep(50);
    } finally {
      places.release();
    }
  }

  private void checksum() {
    long sum = 1;
    for (long step = 0; step < 20_000_000; step++) sum = sum * 31 + (sum >>> 7) + step; // FAULT:loop
    result = sum;
  }

  private void copyAll() {
    List<long[]> rows = new LinkedList<>();
    for (int row = 0; row < 100_000; row++) rows.add(new long[8]); // FAULT:memory
    result = rows;
  }

  private void askDatabase() throws IOException {
    try (ServerSocket database = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket connection = new Socket(database.getInetAddress(), database.getLocalPort());
        Socket peer = database.accept()) {
      elsewhere.schedule(() -> reply(peer), DELAY_MS, TimeUnit.MILLISECONDS);
      result = connection.getInputStream().read(); // FAULT:io
    }
  }

  private static Void reply(Socket peer) throws IOException {
    peer.getOutputStream().write(1);
    return null;
  }
}
