using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace LoadLab.Probe.Symbols;

/// <summary>A place in a method. `type` and `method` are the runtime's names, and `source` is null unless it is the user's.</summary>
internal sealed class Frame(string type, string method, (string? File, int? Line)? source)
{
    private string? identity;

    internal string Type => type;
    internal string Method => method;
    internal string Function { get; } = Names.Readable(type, method);
    internal string? File => source?.File;
    internal int? Line => source?.Line;
    internal bool IsOwn => source is not null;
    /// <summary>Equal for frames that a report shows as one.</summary>
    internal string Identity => identity ??= source is null ? Function : $"{Function} {File}:{Line}";
    /// <summary>Never set for the framework, whose blocking calls are known by name.</summary>
    internal bool CallsNative { get; set; }
}

/// <summary>Turns addresses into frames, with those of inlined methods put back.</summary>
internal sealed class Frames(CodeMap map, OwnCode own)
{
    /// <summary>The root first. An async method is one frame, without the stub and the builder that start it.</summary>
    internal Frame[] Of(ulong[] leafFirst)
    {
        List<Frame> frames = [];
        for (var depth = leafFirst.Length - 1; depth >= 0; depth--)
        {
            foreach (var frame in At(leafFirst[depth], isLeaf: depth == 0))
            {
                if (IsAsyncPlumbing(frame) || IsSafePoint(frame)) continue;
                var isAfterStub = frames.Count > 0 && frames[frames.Count - 1] is { IsOwn: false } caller && caller.Function == frame.Function;
                if (isAfterStub) frames[frames.Count - 1] = frame;
                else frames.Add(frame);
            }
        }
        return frames.ToArray();
    }

    private static bool IsAsyncPlumbing(Frame frame) =>
        frame.Type.StartsWith("System.Runtime.CompilerServices.Async", StringComparison.Ordinal) || frame.Type == "System.Threading.ExecutionContext";

    /// <summary>Where a thread stops to be sampled. It was computing in the caller.</summary>
    private static bool IsSafePoint(Frame frame) => frame.Function.StartsWith("Thread.PollGC", StringComparison.Ordinal);

    /// <summary>None for an address outside managed code.</summary>
    private Frame[] At(ulong returnAddress, bool isLeaf)
    {
        // A return address is that of the instruction after the call, which can belong to the next line.
        var address = returnAddress - 1;
        if (map.At(address) is not { } code) return [];
        var offset = (int)(address - code.Start);
        var (known, key) = (code.KnownFrames ??= [], isLeaf ? ~offset : offset);
        return known.TryGetValue(key, out var frames) ? frames : known[key] = Find(code, offset, isLeaf);
    }

    private Frame[] Find(Code code, int offset, bool isLeaf)
    {
        // The event for precompiled code names no module.
        if (code is { Module: 0, Size: Code.UnknownSize } && !map.HasUnloadableCode && !Names.IsFramework(code.Type)) return [FrameOf(Methods.Of((nint)code.MethodId), null)];

        var (ilOffset, inlined) = code.Offsets.At(offset);
        var source = map.ModulePaths.TryGetValue(code.Module, out var path) ? own.Locate(path, code.Token, ilOffset) : null;
        List<Frame> frames = [new(code.Type, code.Name, source)];
        if (map.HasUnloadableCode) return [.. frames];

        var places = inlined.ConvertAll(place => (Method: Methods.Of(place.Method), place.IlOffset));
        foreach (var place in places) frames.Add(FrameOf(place.Method, place.IlOffset));
        if (!isLeaf || Names.IsFramework(frames[frames.Count - 1].Type)) return [.. frames];

        // Code that is made while the program runs has no token, and can be unloaded.
        if ((code.Token & 0xffffff) != 0) places.Insert(0, (Methods.Of((nint)code.MethodId), ilOffset));
        if (places.LastOrDefault() is ({ } leaf, { } at) && Methods.BlockingCallAt(leaf, at) is { } call) return [.. frames, FrameOf(call, null)];
        // The JIT counts an inlined method's last call as its caller's, so all that were inlined are searched.
        frames.Last().CallsNative = places.Select(place => place.Method).Concat(code.Offsets.Inlined().Select(Methods.Of))
            .Any(method => !Names.IsFramework(Methods.TypeOf(method)) && Methods.CallsNative(method));
        return [.. frames];
    }

    private Frame FrameOf(MethodBase method, int? ilOffset) =>
        new(Methods.TypeOf(method), method.Name, own.Locate(method.Module.FullyQualifiedName, method.MetadataToken, ilOffset));
}
