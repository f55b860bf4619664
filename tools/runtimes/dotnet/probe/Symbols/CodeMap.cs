using System.Collections.Generic;

namespace LoadLab.Probe.Symbols;

/// <summary>One compilation of a method. A method that moves up a tier has several.</summary>
internal sealed class Code(ulong methodId, ulong start, uint size, string type, string name)
{
    /// <summary>Such code is taken to reach up to the next.</summary>
    internal const uint UnknownSize = 0x10000;

    internal ulong MethodId => methodId;
    internal ulong Start => start;
    internal uint Size => size;
    /// <summary>With its namespace, but not its type arguments.</summary>
    internal string Type { get; } = string.Intern(Names.Before(type, '['));
    internal string Name => name;
    internal ulong Module { get; set; }
    internal int Token { get; set; }
    internal Offsets Offsets { get; } = new();
    /// <summary>By offset, or by its complement for the leaf of a stack.</summary>
    internal Dictionary<long, Frame[]>? KnownFrames { get; set; }
}

/// <summary>The code that is loaded, by address. Lock it to use it.</summary>
internal sealed class CodeMap
{
    private const int MostCode = 200_000;
    private const int RecentCount = 256;

    private readonly List<ulong> starts = [];
    private readonly List<Code> sorted = [];
    private readonly Dictionary<long, Code> recent = [];
    private readonly HashSet<(string, string)> early = [];
    private bool hasServed;

    internal Dictionary<ulong, string> ModulePaths { get; } = [];

    /// <summary>Once a method can be unloaded, its id may point at freed memory, and must not be handed to the runtime.</summary>
    internal bool HasUnloadableCode { get; set; }

    internal void Add(Code code)
    {
        Remove(code.Start);
        AddIfNew(code);
        if (recent.Count >= RecentCount) recent.Clear();
        recent[(long)code.MethodId] = code;
    }

    internal void AddIfNew(Code code)
    {
        var index = ~starts.BinarySearch(code.Start);
        if (index < 0 || starts.Count >= MostCode) return;
        starts.Insert(index, code.Start);
        sorted.Insert(index, code);

        hasServed |= code is { Type: "Microsoft.AspNetCore.Hosting.HostingApplication", Name: "CreateContext" };
        if (!hasServed && !Names.IsFramework(code.Type)) early.Add((code.Type, code.Name));
    }

    internal void Remove(ulong start)
    {
        if (starts.BinarySearch(start) is not (>= 0 and var index)) return;
        starts.RemoveAt(index);
        sorted.RemoveAt(index);
    }

    /// <summary>The code that a method has just got, for the events that follow it with details.</summary>
    internal Code? Latest(ulong methodId) => recent.TryGetValue((long)methodId, out var code) ? code : null;

    internal Code? At(ulong address)
    {
        var found = starts.BinarySearch(address);
        var index = found >= 0 ? found : ~found - 1;
        return index >= 0 && address - starts[index] < sorted[index].Size ? sorted[index] : null;
    }

    /// <summary>Whether a method first ran before ASP.NET Core's first request. Never, in a program that has had none.</summary>
    internal bool RanBeforeRequests(string type, string name) => hasServed && early.Contains((type, name));
}
