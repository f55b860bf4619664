package loadlab.probe;

import java.util.ArrayList;
import java.util.List;

/** Statements, in the drivers' own classes: below every wrapper, each is seen once and as it is sent. */
final class JdbcHooks {
  /** The package of each driver, and its database. */
  private static final String[][] DRIVERS = {
    {"org/postgresql|com/impossibl/postgres/jdbc|com/yugabyte", "postgresql"},
    {"com/mysql|org/mariadb/jdbc", "mysql"},
    {"org/sqlite", "sqlite"},
    {"org/h2", "h2"},
    {"org/hsqldb/jdbc", "hsqldb"},
    {"org/apache/derby/(impl/jdbc|client|jdbc|iapi/jdbc)", "derby"},
    {"com/microsoft/sqlserver/jdbc", "sqlserver"},
    {"oracle/jdbc", "oracle"},
  };
  private static final String EXECUTE =
      "execute executeQuery executeUpdate executeLargeUpdate executeBatch executeLargeBatch";
  /** Pools and frameworks call these for each connection, and some drivers answer with statements of their own. */
  private static final String SETTINGS =
      "isValid isReadOnly setReadOnly getCatalog setCatalog getSchema setSchema setAutoCommit"
          + " getTransactionIsolation setTransactionIsolation";
  private static final String CONNECT = "\\(Ljava/lang/String;Ljava/util/Properties;\\)Ljava/sql/Connection;";
  private static final String TEXT = "\\(Ljava/lang/String;";

  private final Recorder recorder;
  private final CallLog log;
  private final WeakIdentityMap<String> texts = new WeakIdentityMap<>();
  private volatile boolean hasKnownDriver;

  JdbcHooks(Recorder recorder, CallLog log) {
    this.recorder = recorder;
    this.log = log;
  }

  List<Hook> list() {
    List<Hook> hooks = new ArrayList<>();
    for (String[] driver : DRIVERS) {
      String statements = "(" + driver[0] + ")/.*Statement[^/]*";
      String connections = "(" + driver[0] + ")/.*Connection[^/]*";
      hooks.add(new Hook(statements, EXECUTE, "\\(\\)|" + TEXT, (self, args) -> execute(self, args, driver[1])));
      hooks.add(new Hook(statements, "addBatch", TEXT, (self, args) -> remember(self, args[0])));
      hooks.add(new Hook(statements, "close", "\\(\\)", (self, args) -> forget(self)));
      hooks.add(new Hook(connections, "prepareStatement prepareCall", TEXT, (self, args) -> prepare(args[0])));
      hooks.add(new Hook(connections, SETTINGS, "", (self, args) -> Context.enterDriver(null)));
      hooks.add(new Hook("(" + driver[0] + ")/.*", "connect", CONNECT, (self, args) -> connectKnown()));
    }
    hooks.add(new Hook(Hook.ANY_CLASS, "connect", CONNECT, (self, args) -> connectOther(self)));
    return hooks;
  }

  private Hook.Exit execute(Object statement, Object[] args, String system) {
    if (Context.isInDriver()) return null;
    String text = args.length > 0 ? (String) args[0] : texts.get(statement);
    Call query = text == null ? null : recorder.query(text, system);
    return query == null ? null : Context.enterDriver((result, error) -> query.end(error));
  }

  private Hook.Exit prepare(Object text) {
    return (statement, error) -> remember(statement, text);
  }

  private Hook.Exit remember(Object statement, Object text) {
    if (text != null) texts.put(statement, (String) text);
    return null;
  }

  private Hook.Exit forget(Object statement) {
    texts.remove(statement);
    return null;
  }

  private Hook.Exit connectKnown() {
    return Context.enterDriver(
        (connection, error) -> {
          if (connection != null) hasKnownDriver = true;
        });
  }

  /** One that wraps a known driver, as P6Spy does, has made that connect by the time it returns. */
  private Hook.Exit connectOther(Object driver) {
    return (connection, error) -> {
      if (connection != null && !hasKnownDriver && driver != null) log.unhooked(driver.getClass().getName());
    };
  }
}
