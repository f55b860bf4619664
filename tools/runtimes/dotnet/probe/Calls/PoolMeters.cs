using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Linq.Expressions;
using System.Threading;

namespace LoadLab.Probe.Calls;

/// <summary>Waits for a connection, from a driver's count of pending requests, which it changes in the waiter's context.</summary>
internal sealed class PoolMeters(EventFile events, Callers callers)
{
    private readonly object listener = Activator.CreateInstance(Diagnostics.Find("Metrics.MeterListener"));
    private readonly AsyncLocal<long?> waiting = new();
    // A pool's name is its connection string, so only a number is written.
    private readonly ConcurrentDictionary<string, long> ids = new();
    private readonly ConcurrentDictionary<string, int> sizes = new();

    private delegate void OnMeasurement(object instrument, int value, KeyValuePair<string, object?>[] tags);

    internal void Listen()
    {
        listener.Set("InstrumentPublished", new Action<object, object>((instrument, _) => events.Guard(() =>
        {
            if (IsNamed(instrument, ".pending_requests") || IsNamed(instrument, ".max")) listener.Call("EnableMeasurementEvents", instrument, null);
        })));
        OnMeasurement measure = (instrument, value, tags) => events.Guard(() => Measure(instrument, value, tags));
        var callback = Diagnostics.Implement(
            Diagnostics.Find("Metrics.MeasurementCallback`1").MakeGenericType(typeof(int)),
            given => Expression.Invoke(Expression.Constant(measure), given[0], given[1], Expression.Call(given[2], "ToArray", null)));
        listener.GetType().GetMethod("SetMeasurementEventCallback").MakeGenericMethod(typeof(int)).Invoke(listener, [callback]);
        listener.Call("Start");
    }

    private static bool IsNamed(object instrument, string ending) =>
        instrument.Read("Name") is string name
        && name.StartsWith("db.client.connection", StringComparison.Ordinal)
        && name.EndsWith(ending, StringComparison.Ordinal)
        && !name.Contains(".idle.");

    private void Measure(object instrument, int value, KeyValuePair<string, object?>[] tags)
    {
        var pool = $"{tags.FirstOrDefault(tag => tag.Key.EndsWith("pool.name", StringComparison.Ordinal)).Value}";
        if (IsNamed(instrument, ".max")) sizes[pool] = value;
        else if (value > 0) Begin($"{instrument.Read("Meter")!.Read("Name")} pool", pool);
        else if (waiting.Value is { } id) End(id);
    }

    private void Begin(string name, string pool)
    {
        var caller = callers.Describe((waiting.Value = events.NextId()).Value, CallKind.Wait);
        events.WriteLater("pool", () => [.. caller, ("pool", name), ("poolId", ids.GetOrAdd(pool, _ => events.NextId())), ("size", FindSize(pool))]);
    }

    private void End(long id)
    {
        events.End(id);
        // No meter tells who gives a connection back, and one that is never released would count as a leak.
        events.Write("release", ("id", id));
    }

    private int? FindSize(string pool)
    {
        if (!sizes.ContainsKey(pool)) listener.Call("RecordObservableInstruments");
        return sizes.TryGetValue(pool, out var size) ? size : null;
    }
}
