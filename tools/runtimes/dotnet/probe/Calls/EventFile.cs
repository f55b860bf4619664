using System;
using System.Collections.Concurrent;
using System.Diagnostics;
using System.Text;
using System.Threading;

namespace LoadLab.Probe.Calls;

/// <summary>The events of the extra run. A request's thread only queues them, and a thread of the probe's writes them.</summary>
internal sealed class EventFile(LineFile file)
{
    private const int FlushEveryMs = 100;
    // A driver gives an activity its statement only after it has started it.
    private const int SettleMs = 50;
    private const long MostCharacters = 64 << 20;

    private readonly ConcurrentQueue<(string Type, double TimeMs, Func<(string, object?)[]?> Describe)> queue = new();
    private readonly long startMs = Recorder.NowMs;
    private readonly Stopwatch clock = Stopwatch.StartNew();
    private long lastId;
    private int hasProblem;
    private volatile bool isCut;

    internal double NowMs => startMs + clock.Elapsed.TotalMilliseconds;

    internal long NextId() => Interlocked.Increment(ref lastId);

    internal void Write(string type, params (string, object?)[] fields) => WriteLater(type, () => fields);

    /// <summary>The event has the present time. It is left out if `describe` gives null.</summary>
    internal void WriteLater(string type, Func<(string, object?)[]?> describe)
    {
        if (!isCut) queue.Enqueue((type, NowMs, describe));
    }

    internal void End(long id, bool hasFailed = false) => Write("end", ("id", id), ("failed", hasFailed ? true : null));

    /// <summary>Runs code of the probe's that the service called, and keeps any exception from the service.</summary>
    internal void Guard(Action action)
    {
        try
        {
            action();
        }
        catch (Exception error)
        {
            if (Interlocked.Exchange(ref hasProblem, 1) == 1) return;
            Write("problem", ("problem", $"The .NET probe could not record a call: {error.GetBaseException().Message}"));
        }
    }

    internal void Run()
    {
        for (long written = 0; written < MostCharacters; Thread.Sleep(FlushEveryMs))
        {
            var lines = new StringBuilder();
            var untilMs = NowMs - SettleMs;
            while (queue.TryPeek(out var next) && next.TimeMs < untilMs && queue.TryDequeue(out _))
            {
                Guard(() => lines.Append(next.Describe() is { } fields ? Format(next.Type, next.TimeMs, fields) + "\n" : ""));
            }
            if (lines.Length > 0) file.Append(lines.ToString(0, lines.Length - 1));
            written += lines.Length;
        }
        isCut = true;
        file.Append(Format("cut", queue.TryPeek(out var lost) ? lost.TimeMs : NowMs, []));
    }

    private static string Format(string type, double timeMs, (string, object?)[] fields) =>
        Json.Object([("type", type), ("pid", Recorder.Pid), ("timeMs", timeMs), .. fields]);
}
