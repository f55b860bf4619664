using System;
using System.Collections.Generic;
using System.Linq;
using LoadLab.Probe.Symbols;

namespace LoadLab.Probe.Stacks;

/// <summary>Sums thread time by stack, and appends it as lines that declare each frame and stack once.</summary>
internal sealed class StackFile(LineFile file)
{
    private const int MostFrames = 64, MostSamples = 200;
    // Past the first limit a new stack is cut down to its deepest own frame, and past the second to its activity.
    private const int MostWhole = 10_000, MostCut = 12_000;

    private readonly Dictionary<string, int> frameIds = [], stackIds = [];
    private readonly List<object?[]> newFrames = [], newStacks = [];
    private readonly Dictionary<string, Sample> pending = [];

    internal void Add(Place place, double threadMs) => Add(Shortened(place.Frames), place.Activity, threadMs);

    internal void AppendLine(long fromMs, long toMs)
    {
        if (pending.Count == 0) return;
        if (!file.Exists) ForgetDeclarations();
        if (pending.Count > MostSamples)
        {
            // Half stay whole. The rest keep their deepest own frame, and the least of those nothing.
            CutAfter(MostSamples / 2, DeepestOwn);
            CutAfter(MostSamples / 2 + MostSamples / 3, _ => []);
        }
        List<object[]> samples = [];
        foreach (var sample in pending.Values) samples.Add([Declare(sample.Frames, sample.Activity), Math.Round(sample.Ms)]);
        pending.Clear();
        var line = Json.Object(
            ("stacks", 1), ("pid", Recorder.Pid), ("runtime", Recorder.Runtime),
            ("frames", newFrames), ("defs", newStacks), ("fromMs", fromMs), ("toMs", toMs), ("samples", samples));
        if (!file.Append(line)) return;
        newFrames.Clear();
        newStacks.Clear();
    }

    /// <summary>A file that was moved away between runs took them with it.</summary>
    private void ForgetDeclarations()
    {
        frameIds.Clear();
        stackIds.Clear();
        newFrames.Clear();
        newStacks.Clear();
    }

    private void Add(Frame[] frames, string activity, double ms)
    {
        var key = activity + string.Join("\n", Array.ConvertAll(frames, frame => frame.Identity));
        if (!pending.TryGetValue(key, out var sample)) pending[key] = sample = new(frames, activity);
        sample.Ms += ms;
    }

    private void CutAfter(int count, Func<Frame[], Frame[]> cut)
    {
        var lesser = pending.OrderByDescending(entry => entry.Value.Ms).Skip(count).ToList();
        foreach (var entry in lesser) pending.Remove(entry.Key);
        foreach (var sample in lesser.Select(entry => entry.Value)) Add(cut(sample.Frames), sample.Activity, sample.Ms);
    }

    private int Declare(Frame[] frames, string activity)
    {
        string Key() => activity + string.Concat(Array.ConvertAll(frames, frame => frameIds.TryGetValue(frame.Identity, out var id) ? $" {id}" : " ?"));
        if (stackIds.TryGetValue(Key(), out var known)) return known;

        var count = Math.Max(stackIds.Count, frameIds.Count);
        if (count >= MostWhole && frames.Length > 1) return Declare(DeepestOwn(frames), activity);
        if (count >= MostCut && frames.Length > 0) return Declare([], activity);
        newStacks.Add([stackIds.Count, Array.ConvertAll(frames, frame => (object)Declare(frame)), activity, null]);
        return stackIds[Key()] = stackIds.Count;
    }

    private int Declare(Frame frame)
    {
        if (frameIds.TryGetValue(frame.Identity, out var known)) return known;
        newFrames.Add([frameIds.Count, frame.Function, frame.File, frame.Line, frame.IsOwn]);
        return frameIds[frame.Identity] = frameIds.Count;
    }

    private static Frame[] Shortened(Frame[] frames)
    {
        if (frames.Length <= MostFrames) return frames;
        var nearLeaf = new Frame[MostFrames];
        Array.Copy(frames, frames.Length - MostFrames, nearLeaf, 0, MostFrames);
        if (DeepestOwn(nearLeaf).Length == 0 && DeepestOwn(frames) is { Length: 1 } own) nearLeaf[0] = own[0];
        return nearLeaf;
    }

    private static Frame[] DeepestOwn(Frame[] frames) => Array.FindLast(frames, frame => frame.IsOwn) is { } own ? [own] : [];

    private sealed class Sample(Frame[] frames, string activity)
    {
        internal Frame[] Frames => frames;
        internal string Activity => activity;
        internal double Ms { get; set; }
    }
}
