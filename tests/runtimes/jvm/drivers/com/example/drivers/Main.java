package com.example.drivers;

import com.sun.net.httpserver.HttpServer;
import io.undertow.Undertow;
import io.undertow.servlet.Servlets;
import io.undertow.servlet.api.DeploymentInfo;
import io.undertow.servlet.api.DeploymentManager;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import javax.servlet.AsyncContext;
import javax.servlet.DispatcherType;
import javax.servlet.Filter;
import javax.servlet.FilterChain;
import javax.servlet.ServletException;
import javax.servlet.ServletRequest;
import javax.servlet.ServletResponse;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.servlet.ServletContextHandler;

/** Each route uses one driver, pool, client or executor, and answers with its result. SERVER picks the server. */
public final class Main {
  static final Map<String, Callable<Object>> ROUTES = new HashMap<>();

  private Main() {}

  public static void main(String[] args) throws Exception {
    ROUTES.put("/health", () -> "ok");
    Databases.addRoutes();
    Caches.addRoutes();
    Clients.addRoutes();
    Tasks.addRoutes();
    int port = Integer.parseInt(System.getenv("PORT"));
    String server = System.getenv().getOrDefault("SERVER", "jdk");
    if (server.equals("jdk")) startJdk(port);
    else if (server.equals("jetty")) startJetty(port);
    else startUndertow(port, server.equals("undertow"));
  }

  static String answer(String path) {
    try {
      return String.valueOf(ROUTES.get(path).call());
    } catch (Exception error) {
      return error.toString();
    }
  }

  private static void startJdk(int port) throws IOException {
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 100);
    server.createContext(
        "/",
        exchange -> {
          byte[] body = answer(exchange.getRequestURI().getPath()).getBytes(StandardCharsets.UTF_8);
          exchange.sendResponseHeaders(200, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    server.setExecutor(Executors.newCachedThreadPool());
    server.start();
  }

  private static void startJetty(int port) throws Exception {
    ServletContextHandler context = new ServletContextHandler();
    context.addFilter(Passing.class, "/*", EnumSet.of(DispatcherType.REQUEST)).setAsyncSupported(true);
    context.addServlet(Answering.class, "/*").setAsyncSupported(true);
    Server server = new Server(new InetSocketAddress("127.0.0.1", port));
    server.setHandler(context);
    server.start();
  }

  private static void startUndertow(int port, boolean hasServlets) throws ServletException {
    DeploymentInfo deployment = Servlets.deployment().setClassLoader(Main.class.getClassLoader());
    deployment.setContextPath("/").setDeploymentName("drivers");
    deployment.addServlet(Servlets.servlet(Answering.class).addMapping("/*").setAsyncSupported(true));
    DeploymentManager manager = Servlets.defaultContainer().addDeployment(deployment);
    manager.deploy();
    Undertow.Builder server = Undertow.builder().addHttpListener(port, "127.0.0.1");
    server.setHandler(hasServlets ? manager.start() : exchange -> exchange.getResponseSender().send("ok"));
    server.build().start();
  }

  /** Is on every stack, and makes no call. */
  public static final class Passing implements Filter {
    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
        throws IOException, ServletException {
      chain.doFilter(request, response);
    }
  }

  /** With `?later`, it answers from another thread. */
  public static final class Answering extends HttpServlet {
    private static final long serialVersionUID = 1;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
      String path = request.getRequestURI();
      if (request.getParameter("later") == null) {
        response.getWriter().print(answer(path));
        return;
      }
      AsyncContext later = request.startAsync();
      Tasks.POOL.submit(
          () -> {
            Thread.sleep(200);
            response.getWriter().print(answer(path));
            later.complete();
            return null;
          });
    }
  }
}
