using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Threading;
using LoadLab.Probe.Calls;

namespace LoadLab.Probe;

/// <summary>Appends one line of JSON with the process's figures, twice a second.</summary>
internal sealed class Recorder(string? path)
{
    internal const string Runtime = "dotnet";
    internal static readonly int Pid = Process.GetCurrentProcess().Id;

    private const int IntervalMs = 500;

    private readonly Process process = Process.GetCurrentProcess();
    private readonly int processors = Cores.UsableCount();
    private readonly LineFile file =
        new(path ?? Path.Combine(Path.GetTempPath(), $"loadlab-probe-{Pid}.jsonl"), "LOADLAB_PROBE_FILE");
    private int assemblyCount;
    private bool hasClients;

    internal static long NowMs => DateTimeOffset.UtcNow.ToUnixTimeMilliseconds();

    internal void Run()
    {
        while (true)
        {
            AppendReading();
            Thread.Sleep(IntervalMs);
        }
    }

    /// <summary>Tells the report's reader, in one sentence, what the probe cannot do.</summary>
    internal void AppendProblem(string sentence) => Append(("problem", sentence));

    private void AppendReading()
    {
        process.Refresh();
        var assemblies = AppDomain.CurrentDomain.GetAssemblies();
        if (assemblies.Length != assemblyCount) hasClients |= assemblies.Any(Drivers.IsClient);
        assemblyCount = assemblies.Length;
        ThreadPool.GetMinThreads(out var minThreads, out _);
        ThreadPool.GetMaxThreads(out var maxThreads, out _);
        ThreadPool.GetAvailableThreads(out var availableThreads, out _);
        var paused = typeof(GC).GetMethod("GetTotalPauseDuration")?.Invoke(null, null) as TimeSpan?;
        Append(
            ("threads", typeof(ThreadPool).Call("ThreadCount")),
            ("minThreads", minThreads),
            ("maxThreads", maxThreads),
            ("busyThreads", maxThreads - availableThreads),
            ("queue", typeof(ThreadPool).Call("PendingWorkItemCount")),
            ("completedWorkItems", typeof(ThreadPool).Call("CompletedWorkItemCount")),
            ("cpuSeconds", process.TotalProcessorTime.TotalSeconds),
            ("processors", processors),
            ("memoryBytes", Environment.WorkingSet),
            ("heapBytes", GC.GetTotalMemory(forceFullCollection: false)),
            ("heapLimitBytes", typeof(GC).Call("GetGCMemoryInfo").Call("TotalAvailableMemoryBytes")),
            ("gcPauseSeconds", paused?.TotalSeconds),
            ("hasClients", hasClients ? true : null),
            ("lockContentions", typeof(Monitor).Call("LockContentionCount")));
    }

    private void Append(params (string, object?)[] fields) =>
        file.Append(Json.Object([("probe", 1), ("timeMs", NowMs), ("pid", Pid), ("runtime", Runtime), .. fields]));
}
