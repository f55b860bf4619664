using System.Diagnostics;
using System.Diagnostics.Metrics;

namespace Shop;

/// <summary>Announces a wait for a pool and a query by OpenTelemetry's conventions, as a data layer may.</summary>
public static class Announced
{
    private static readonly ActivitySource Source = new("Shop.Sql");
    private static readonly Meter Meter = new("Shop.Sql");
    private static readonly KeyValuePair<string, object?> Pool = new("db.client.connection.pool.name", "Password=secret");
    private static readonly UpDownCounter<int> Pending = Meter.CreateUpDownCounter<int>("db.client.connection.pending_requests");

    static Announced() => Meter.CreateObservableUpDownCounter("db.client.connection.max", () => new Measurement<int>(3, Pool));

    /// <summary>Tells whether the request has an activity, which would go to other servers as a header.</summary>
    public static async Task<bool> Ask()
    {
        Pending.Add(1, Pool); // CALL:pool
        await Task.Delay(20);
        Pending.Add(-1, Pool);
        Source.StartActivity("Open")?.Dispose();
        using (var query = Source.StartActivity("Query")) // CALL:query
        {
            query?.SetTag("db.query.text", "SELECT \"name\"\nFROM customer").SetTag("db.system.name", "postgresql");
            await Task.Delay(200);
            query?.SetStatus(ActivityStatusCode.Error);
        }
        return Activity.Current is not null;
    }
}
