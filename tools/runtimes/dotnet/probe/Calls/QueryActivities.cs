using System;
using System.Linq.Expressions;
using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;

namespace LoadLab.Probe.Calls;

/// <summary>The queries of drivers that start an Activity for each, with OpenTelemetry's tags, as Npgsql does.</summary>
internal sealed class QueryActivities(EventFile events, Callers callers)
{
    // Listening to a source makes it start activities, so only those of databases get a listener.
    private static readonly Regex Source = new("^(?!.*SqlClient).*(sql|connector-net)", RegexOptions.IgnoreCase);

    private readonly ConditionalWeakTable<object, Query> queries = new();

    internal void Listen()
    {
        var type = Diagnostics.Find("ActivityListener");
        var listener = Activator.CreateInstance(type);
        var allData = Expression.Constant(Enum.Parse(Diagnostics.Find("ActivitySamplingResult"), "AllData"));
        listener.Set("ShouldListenTo", new Func<object, bool>(source => Source.IsMatch($"{source.Read("Name")}")));
        listener.Set("Sample", Diagnostics.Implement(type.GetProperty("Sample").PropertyType, _ => allData));
        listener.Set("ActivityStarted", new Action<object>(activity => events.Guard(() => Begin(activity))));
        listener.Set("ActivityStopped", new Action<object>(activity => events.Guard(() => End(activity))));
        Diagnostics.Find("ActivitySource").Call("AddActivityListener", listener);
    }

    private static string? ReadTag(object activity, string name) => activity.Call("GetTagItem", name)?.ToString();

    private void Begin(object activity)
    {
        var query = new Query(events.NextId());
        var caller = callers.Describe(query.Id, CallKind.Query);
        queries.Add(activity, query);
        events.WriteLater("query", () =>
        {
            // Opening a connection is an activity too.
            if ((ReadTag(activity, "db.query.text") ?? ReadTag(activity, "db.statement")) is not { } text) return null;
            query.IsWritten = true;
            var system = ReadTag(activity, "db.system.name") ?? ReadTag(activity, "db.system") ?? $"{activity.Read("Source")!.Read("Name")}";
            return [.. caller, .. Drivers.DescribeQuery(text, system)];
        });
    }

    private void End(object activity)
    {
        if (!queries.TryGetValue(activity, out var query)) return;
        bool HasFailed() => $"{activity.Read("Status")}" == "Error" || ReadTag(activity, "otel.status_code") == "ERROR";
        events.WriteLater("end", () => query.IsWritten ? [("id", query.Id), ("failed", HasFailed() ? true : null)] : null);
    }

    private sealed class Query(long id)
    {
        internal long Id => id;
        internal bool IsWritten { get; set; }
    }
}
