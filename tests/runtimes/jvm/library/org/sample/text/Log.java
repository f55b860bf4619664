package org.sample.text;

/** A library with a lock of its own. */
public final class Log {
  private Log() {}

  public static synchronized void write(long ms) throws InterruptedException {
    Thread.sleep(ms);
  }
}
