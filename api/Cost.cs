using System.ComponentModel.DataAnnotations;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace LoadLab.Api;

/// <summary>The query parameters that set what a request costs.</summary>
public sealed partial class Cost
{
    private const int StepsPerUnit = 500;
    private const int UnitsBetweenChecks = 50;
    private const int ThreadCpuTime = 3;

    /// <summary>Replaces the route's own wait.</summary>
    [Range(0, 60_000, ErrorMessage = "waitMs must be a whole number from {1} to {2}.")]
    public int? WaitMs { get; init; }

    /// <summary>Units of computation. 1000 keep a core busy for about a millisecond.</summary>
    [Range(0, 1_000_000, ErrorMessage = "work must be a whole number from {1} to {2}.")]
    public int? Work { get; init; }

    /// <summary>
    /// Goes by the thread's CPU time, so that a core is full at the same rate however fast it is just now.
    /// Only Linux is asked for that time; other systems count steps.
    /// </summary>
    public unsafe void Compute()
    {
        if (Work is not ({ } units and > 0)) return;
        TimeSpec start, now;
        if (!OperatingSystem.IsLinux() || GetTime(ThreadCpuTime, &start) != 0)
        {
            Scramble(units * StepsPerUnit);
            return;
        }
        do Scramble(Math.Min(units, UnitsBetweenChecks) * StepsPerUnit);
        while (GetTime(ThreadCpuTime, &now) == 0 && now.Microseconds - start.Microseconds < units);
    }

    // Compiled once, fully optimised, so the first request costs what the last does. Each step needs the one before,
    // and a call that is not inlined cannot be dropped for its unused result.
    [MethodImpl(MethodImplOptions.AggressiveOptimization | MethodImplOptions.NoInlining)]
    private static ulong Scramble(int steps)
    {
        var state = 1UL;
        for (var step = 0; step < steps; step++)
        {
            state ^= state << 13;
            state ^= state >> 7;
            state ^= state << 17;
        }
        return state;
    }

    // The call cannot block, so the thread stays in managed code.
    [LibraryImport("libc", EntryPoint = "clock_gettime")]
    [SuppressGCTransition]
    private static unsafe partial int GetTime(int clock, TimeSpec* time);

    private readonly record struct TimeSpec(nint Seconds, nint Nanoseconds)
    {
        public long Microseconds => Seconds * 1_000_000L + Nanoseconds / 1000;
    }
}
