using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using LoadLab.Probe.Symbols;

namespace LoadLab.Probe.Calls;

/// <summary>Records the calls and the live heap of the extra run. No other run makes one.</summary>
internal sealed class CallRecorder(EventFile events)
{
    private const int CollectEveryMs = 1500;

    private readonly HashSet<string> unhooked = [];
    private volatile bool hasServed;
    // The runtime holds a listener only weakly.
    private object? senders;

    internal void Listen(OwnCode own)
    {
        var callers = new Callers(events, own);
        events.Guard(new Announcements(events, callers, () => hasServed = true).Listen);
        events.Guard(() => senders = new HttpSenders(() => events.Guard(callers.NoteSender)));
        events.Guard(new QueryActivities(events, callers).Listen);
        events.Guard(() => new PoolMeters(events, callers).Listen());
    }

    internal void Run()
    {
        while (true)
        {
            Thread.Sleep(CollectEveryMs);
            if (!hasServed) continue;
            events.Guard(MeasureHeap);
            foreach (var driver in Drivers.ListUnhooked().Where(unhooked.Add)) events.Write("unhooked", ("driver", driver));
        }
    }

    private void MeasureHeap()
    {
        var startMs = events.NowMs;
        GC.Collect();
        var ms = events.NowMs - startMs;
        // As that collection left it: the service has been allocating since.
        var heap = typeof(GC).Call("GetGCMemoryInfo", Enum.Parse(typeof(GC).Assembly.GetType("System.GCKind"), "FullBlocking"));
        events.Write("heap", ("bytes", (long)heap.Call("HeapSizeBytes") - (long)heap.Call("FragmentedBytes")), ("ms", ms));
    }
}
