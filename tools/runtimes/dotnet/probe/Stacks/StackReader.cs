using System;
using System.Collections.Generic;
using System.Linq;
using LoadLab.Probe.Symbols;

namespace LoadLab.Probe.Stacks;

/// <summary>Threads that are at the same place. The frames start at the root.</summary>
internal sealed class Place(Frame[] frames, List<long> threads)
{
    internal Frame[] Frames => frames;
    internal int Threads => threads.Count;
    internal string Activity { get; } = Activities.Of(frames, threads[0]);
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
            var places = stackByThread.GroupBy(entry => entry.Value, entry => entry.Key)
                .Select(equal => new Place(frames.Of(equal.Key), equal.ToList()))
                .Where(place => !Activities.IsLockOfRuntime(place))
                .ToList();
            return places.FindAll(place => ServesRequest(place, places) || (place.Activity == Activities.Cpu && Entry(place) is not null));
        }
    }

    /// <summary>
    /// After an await, a request's stack no longer passes through the web server, so any work item of the pool counts.
    /// The exceptions are a timer's callback, and a lone thread in a method that ran before the first request came.
    /// </summary>
    private bool ServesRequest(Place place, List<Place> all)
    {
        var below = place.Frames.TakeWhile(frame => !frame.IsOwn).ToList();
        if (!below.Exists(frame => frame.Function == "ThreadPoolWorkQueue.Dispatch")) return false;
        if (Passes(below, "Microsoft.AspNetCore.")) return true;
        if (Passes(below, "System.Threading.TimerQueueTimer") && !Passes(below, "System.Threading.Tasks.")) return false;
        if (Entry(place) is not { } entry) return true;

        var isAlone = all.Where(other => Entry(other)?.Function == entry.Function).Sum(other => other.Threads) == 1;
        return !(isAlone && code.RanBeforeRequests(entry.Type, entry.Method));
    }

    private static bool Passes(List<Frame> frames, string types) => frames.Exists(frame => frame.Type.StartsWith(types, StringComparison.Ordinal));

    private static Frame? Entry(Place place) => Array.Find(place.Frames, frame => frame.IsOwn);
}
