import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Each request keeps about 40 kB at each marked line. The others make garbage, or replace what they made before. */
public final class Leaks {
  private final List<Object> kept = new ArrayList<>();
  private final Object[] latest = new Object[3];
  private final char[] letters = new char[40_000];
  private final byte[][] catalogue = new byte[200][40_000];
  private int count;

  public static void main(String[] args) throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    int port = Integer.parseInt(System.getenv("PORT"));
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 0);
    server.createContext("/", new Leaks()::answer);
    server.start();
  }

  private void answer(HttpExchange exchange) throws IOException {
    latest[count++ % 3] = new byte[400_000];
    kept.add(Arrays.asList(catalogue).get(count % 200));
    kept.add(new int[10_000]); // KEEPS
    kept.add(Arrays.copyOf(new byte[400_000], 40_000)); // KEEPS
    kept.add(new String(letters)); // KEEPS
    for (int index = 0; index < 1500; index++) {
      Object small = new long[1]; // KEEPS
      kept.add(small);
    }
    exchange.sendResponseHeaders(200, 1);
    exchange.getResponseBody().write(count);
    exchange.close();
  }
}
