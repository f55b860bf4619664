using System;
using System.Collections.Generic;
using System.Linq;

namespace LoadLab.Probe.Symbols;

/// <summary>Leads from a place in machine code back to the IL. It keeps the runtime's events as they came: few are ever read.</summary>
internal sealed class Offsets
{
    // The IL map: a count, that many IL offsets, and as many native offsets.
    private const int MapCountAt = 17, MapAt = 19;

    // The tree: two counts, nodes (method, IL offset of its call, child, sibling), places (IL offset, node, native offset, kind).
    private const int ChunkAt = 26, TreeCountsAt = 34, NodesAt = 42, PlaceBytes = 13;
    private const uint OnlyChunk = 0x8000_0000;
    private static readonly int NodeBytes = IntPtr.Size + 12;

    private byte[]? map;
    private byte[]? tree;

    internal void SetIlMap(byte[] payload) => map = payload;

    /// <summary>The runtime sends it under DOTNET_RichDebugInfo=1. With one node, nothing was inlined.</summary>
    internal void SetInlineTree(byte[] payload)
    {
        if (BitConverter.ToUInt32(payload, ChunkAt) == OnlyChunk && BitConverter.ToInt32(payload, TreeCountsAt) > 1) tree = payload;
    }

    /// <summary>The IL offset in the compiled method, and those in the methods inlined at that place, outermost first.</summary>
    internal (int? IlOffset, List<(IntPtr Method, int? IlOffset)> Inlined) At(int nativeOffset) =>
        tree is not null ? InTree(tree, nativeOffset) : (map is null ? null : InMap(map, nativeOffset), []);

    /// <summary>The methods that were inlined anywhere in this code.</summary>
    internal IEnumerable<IntPtr> Inlined() =>
        tree is null ? [] : Enumerable.Range(1, BitConverter.ToInt32(tree, TreeCountsAt) - 1).Select(node => Method(tree, node));

    private static IntPtr Method(byte[] tree, int node) =>
        IntPtr.Size == 8 ? new(BitConverter.ToInt64(tree, NodesAt + node * NodeBytes)) : new(BitConverter.ToInt32(tree, NodesAt + node * NodeBytes));

    private static int? InMap(byte[] map, int nativeOffset)
    {
        int count = BitConverter.ToUInt16(map, MapCountAt);
        int Il(int entry) => BitConverter.ToInt32(map, MapAt + 4 * entry);
        int Native(int entry) => BitConverter.ToInt32(map, MapAt + 4 * (count + entry));
        return LastUpTo(nativeOffset, count, Native, Il) is { } entry ? Il(entry) : null;
    }

    private static (int?, List<(IntPtr, int?)>) InTree(byte[] tree, int nativeOffset)
    {
        var (nodes, places) = (BitConverter.ToInt32(tree, TreeCountsAt), BitConverter.ToInt32(tree, TreeCountsAt + 4));
        int Place(int place, int field) => BitConverter.ToInt32(tree, NodesAt + nodes * NodeBytes + place * PlaceBytes + 4 * field);
        int Node(int node, int field) => BitConverter.ToInt32(tree, NodesAt + node * NodeBytes + IntPtr.Size + 4 * field);

        if (LastUpTo(nativeOffset, places, place => Place(place, 2), place => Place(place, 0)) is not { } found) return (null, []);
        var parents = new int[nodes];
        for (var parent = 0; parent < nodes; parent++)
        {
            for (var child = Node(parent, 1); child != 0; child = Node(child, 2)) parents[child] = parent;
        }

        var inlined = new List<(IntPtr, int?)>();
        int? ilOffset = Place(found, 0);
        for (var node = Place(found, 1); node != 0; node = parents[node])
        {
            inlined.Insert(0, (Method(tree, node), ilOffset));
            ilOffset = Node(node, 0) is >= 0 and var call ? call : null;
        }
        return (ilOffset, inlined);
    }

    /// <summary>The entry that covers an offset. Negative IL offsets mark code that comes from no statement.</summary>
    private static int? LastUpTo(int nativeOffset, int count, Func<int, int> native, Func<int, int> il)
    {
        int? last = null;
        for (var entry = 0; entry < count; entry++)
        {
            if (il(entry) >= 0 && native(entry) <= nativeOffset && (last is not { } best || native(entry) >= native(best))) last = entry;
        }
        return last;
    }
}
