using System.ComponentModel.DataAnnotations;
using System.Runtime.CompilerServices;

namespace LoadLab.Api;

/// <summary>The query parameters that set what a request costs.</summary>
public sealed class Cost
{
    private const int StepsPerUnit = 500;

    /// <summary>Replaces the route's own wait.</summary>
    [Range(0, 60_000, ErrorMessage = "waitMs must be a whole number from {1} to {2}.")]
    public int? WaitMs { get; init; }

    /// <summary>Units of computation. 1000 keep a core busy for about a millisecond.</summary>
    [Range(0, 1_000_000, ErrorMessage = "work must be a whole number from {1} to {2}.")]
    public int? Work { get; init; }

    /// <summary>A count of steps and not a time, which would shrink to less work whenever the core is shared.</summary>
    public void Compute() => Scramble((Work ?? 0) * StepsPerUnit);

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
}
