using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading;
using LoadLab.Probe.EventPipe;

namespace LoadLab.Probe.Stacks;

/// <summary>
/// Looks at every thread a few times a second. The runtime's sampler stops the program each millisecond for as long as
/// it is on, so it is switched on for just about one look at a time.
/// </summary>
internal sealed class Sampler(StackReader reader, StackFile file)
{
    private const string Provider = "Microsoft-DotNETCore-SampleProfiler";
    private const double ShortestGapMs = 250, LongestGapMs = 2000;
    private const double GapPerLookTime = 100;
    private const int LongestWindowMs = 64;
    private const int LineMs = 750;

    private static readonly byte[] Settings = Session.Settings([(Provider, 0)], stacks: true);

    private readonly Random random = new();
    private readonly Stopwatch clock = Stopwatch.StartNew();

    internal void Run(CancellationToken stop)
    {
        var lineStart = clock.Elapsed;
        var (lookStart, lastLookMs) = (lineStart, 0.0);
        while (!stop.IsCancellationRequested)
        {
            var (stacks, lookMs) = Look();
            // The shorter of two, since one that was interrupted says nothing about the next.
            Thread.Sleep(GapMs(Math.Min(lookMs, lastLookMs)));
            lastLookMs = lookMs;

            // By now the names of freshly compiled code have arrived.
            var (now, nowMs) = (clock.Elapsed, Recorder.NowMs);
            foreach (var place in reader.Read(stacks)) file.Add(place, place.Threads * (now - lookStart).TotalMilliseconds);
            lookStart = now;
            if ((now - lineStart).TotalMilliseconds < LineMs) continue;

            file.AppendLine(nowMs - (long)(now - lineStart).TotalMilliseconds, nowMs);
            lineStart = now;
        }
    }

    /// <summary>Many threads make a look long, and so rare. Chance keeps it out of step with a load that has a rhythm.</summary>
    private int GapMs(double lookMs) =>
        (int)(Math.Min(Math.Max(lookMs * GapPerLookTime, ShortestGapMs), LongestGapMs) * (0.5 + random.NextDouble()));

    /// <summary>On busy cores the runtime's sampler may not get to run at all in a short window.</summary>
    private static (Dictionary<long, ulong[]> Stacks, double LookMs) Look()
    {
        for (var windowMs = 1; ; windowMs *= 4)
        {
            var look = LookFor(windowMs);
            if (look.Stacks.Count > 0 || windowMs >= LongestWindowMs) return look;
        }
    }

    private static (Dictionary<long, ulong[]> Stacks, double LookMs) LookFor(int windowMs)
    {
        using var session = new Session(Settings);
        Thread.Sleep(windowMs);
        var stacks = new Dictionary<long, ulong[]>();
        long firstTicks = 0, lastTicks = 0;
        foreach (var sample in session.Stop())
        {
            // A thread's later samples show it as the first one's stop left it.
            if (sample.Kind.Provider != Provider || stacks.ContainsKey(sample.Thread)) continue;
            if (stacks.Count == 0) firstTicks = sample.Ticks;
            lastTicks = sample.Ticks;
            stacks[sample.Thread] = sample.Stack;
        }
        return (stacks, (lastTicks - firstTicks) * 1000.0 / Stopwatch.Frequency);
    }
}
