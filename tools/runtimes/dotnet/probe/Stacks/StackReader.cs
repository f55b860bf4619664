using System;
using System.Collections.Generic;
using LoadLab.Probe.Symbols;

namespace LoadLab.Probe.Stacks;

/// <summary>Threads that are at the same place. The frames start at the root.</summary>
internal sealed class Place(Frame[] frames, long firstThread)
{
    internal Frame[] Frames => frames;
    internal int Threads { get; set; } = 1;
    internal string Activity { get; } = Activities.Of(frames, firstThread);
    internal Frame? Entry { get; } = Array.Find(frames, frame => frame.IsOwn);
}

/// <summary>Names the stacks of one moment, and keeps those of threads that serve a request or compute in the user's code.</summary>
internal sealed class StackReader(CodeMap code, OwnCode own)
{
    private readonly Frames frames = new(code, own);

    internal List<Place> Read(Dictionary<long, ulong[]> stackByThread)
    {
        lock (code)
        {
            // A trace has one array for equal stacks.
            Dictionary<object, Place> known = [];
            List<Place> places = [];
            foreach (var entry in stackByThread)
            {
                if (known.TryGetValue(entry.Value, out var place)) place.Threads++;
                else places.Add(known[entry.Value] = new(frames.Of(entry.Value), entry.Key));
            }
            return places.FindAll(place => !Activities.IsLockOfRuntime(place)
                && (ServesRequest(place, places) || place is { Activity: Activities.Cpu, Entry: not null }));
        }
    }

    /// <summary>
    /// After an await, a request's stack no longer passes through the web server, so any work item of the pool counts.
    /// The exceptions are a timer's callback, and a lone thread in a method that ran before the first request came.
    /// </summary>
    private bool ServesRequest(Place place, List<Place> all)
    {
        var depth = place.Entry is null ? place.Frames.Length : Array.FindIndex(place.Frames, frame => frame.IsOwn);
        bool IsBelow(Predicate<Frame> matches) => Array.FindIndex(place.Frames, 0, depth, matches) >= 0;
        bool Passes(string types) => IsBelow(frame => frame.Type.StartsWith(types, StringComparison.Ordinal));

        if (!IsBelow(frame => frame.Function == "ThreadPoolWorkQueue.Dispatch")) return false;
        if (Passes("Microsoft.AspNetCore.")) return true;
        if (Passes("System.Threading.TimerQueueTimer") && !Passes("System.Threading.Tasks.")) return false;
        if (place.Entry is not { } entry) return true;

        var isAlone = place.Threads == 1 && !all.Exists(other => other != place && other.Entry?.Function == entry.Function);
        return !(isAlone && code.RanBeforeRequests(entry.Type, entry.Method));
    }
}
