package com.example.drivers;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import okhttp3.Call;
import okhttp3.Callback;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.core5.http.HttpResponse;

final class Clients {
  private static final String URL = System.getenv("RATES_URL") + "/rates/EUR?ms=100&key=secret";

  private Clients() {}

  static void addRoutes() {
    Main.ROUTES.put("/url-connection", Clients::useUrlConnection);
    Main.ROUTES.put("/apache4", Clients::useApache4);
    Main.ROUTES.put("/apache5", Clients::useApache5);
    Main.ROUTES.put("/okhttp", Clients::useOkHttp);
    Main.ROUTES.put("/okhttp-enqueue", Clients::enqueue);
  }

  private static Object useUrlConnection() throws IOException {
    HttpURLConnection connection = (HttpURLConnection) URI.create(URL).toURL().openConnection();
    connection.connect(); // FAULT:url-connection
    connection.getInputStream().close();
    return connection.getResponseCode();
  }

  private static Object useApache4() throws IOException {
    org.apache.http.client.HttpClient client = org.apache.http.impl.client.HttpClients.createDefault();
    org.apache.http.client.methods.HttpGet get = new org.apache.http.client.methods.HttpGet(URL);
    return client.execute(get).getStatusLine().getStatusCode(); // FAULT:apache4
  }

  private static Object useApache5() throws IOException {
    return HttpClients.createDefault().execute(new HttpGet(URL), HttpResponse::getCode); // FAULT:apache5
  }

  private static Object useOkHttp() throws IOException {
    return newCall().execute().code(); // FAULT:okhttp
  }

  private static Object enqueue() {
    CompletableFuture<Integer> status = new CompletableFuture<>();
    Callback callback =
        new Callback() {
          @Override
          public void onResponse(Call call, Response response) {
            status.complete(response.code());
          }

          @Override
          public void onFailure(Call call, IOException error) {
            status.completeExceptionally(error);
          }
        };
    newCall().enqueue(callback); // FAULT:okhttp-enqueue
    return status.join();
  }

  private static Call newCall() {
    return new OkHttpClient().newCall(new Request.Builder().url(URL.replace("//", "//user:secret@")).build());
  }
}
