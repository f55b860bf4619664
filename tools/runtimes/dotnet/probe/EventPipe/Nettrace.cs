using System;
using System.Collections.Generic;
using System.IO;

namespace LoadLab.Probe.EventPipe;

internal readonly struct TraceEvent((string Provider, int Id) kind, long thread, long ticks, ulong[] stack, byte[] payload)
{
    internal (string Provider, int Id) Kind => kind;
    internal long Thread => thread;
    internal long Ticks => ticks;
    /// <summary>Return addresses, the leaf first.</summary>
    internal ulong[] Stack => stack;
    internal byte[] Payload => payload;
}

/// <summary>Reads versions 4 and 5 of the format of this process's own traces: a series of named blocks.</summary>
internal sealed class Nettrace(DiagnosticsSocket socket)
{
    private const string Magic = "Nettrace\x14\0\0\0!FastSerialization.1";
    private const byte BeginObject = 5;
    private const int TraceObjectBytes = 48;

    private readonly Dictionary<long, Tuple<string, int>> kinds = [];
    private readonly Dictionary<long, ulong[]> stacks = [];
    private long position;

    internal IEnumerable<TraceEvent> Events()
    {
        if (TakeText(Magic.Length) != Magic) throw new InvalidDataException("the runtime's trace has an unknown format.");
        while (Take(1)[0] == BeginObject)
        {
            var (name, block) = NextBlock();
            if (name == "StackBlock") ReadStacks(new(block));
            else if (name == "SPBlock") stacks.Clear();
            else if (name == "MetadataBlock") foreach (var item in EventsOf(block)) ReadKind(new(item.Payload));
            else if (name == "EventBlock") foreach (var item in EventsOf(block)) yield return item;
        }
    }

    private (string Name, byte[] Block) NextBlock()
    {
        Take(10); // Two tags and two versions.
        var name = TakeText(BitConverter.ToInt32(Take(4), 0));
        Take(1);
        var size = TraceObjectBytes;
        if (name != "Trace")
        {
            size = BitConverter.ToInt32(Take(4), 0);
            Take((int)(-position & 3));
        }
        var block = Take(size);
        Take(1);
        return (name, block);
    }

    private byte[] Take(int count)
    {
        position += count;
        return socket.Take(count);
    }

    private string TakeText(int count) => new(Array.ConvertAll(Take(count), letter => (char)letter));

    private void ReadKind(Cursor payload) => kinds[payload.ReadInt32()] = new(payload.ReadText(), payload.ReadInt32());

    private void ReadStacks(Cursor block)
    {
        var (first, count) = (block.ReadInt32(), block.ReadInt32());
        for (var id = first; id < first + count; id++)
        {
            var stack = stacks[id] = new ulong[block.ReadInt32() / IntPtr.Size];
            for (var at = 0; at < stack.Length; at++) stack[at] = IntPtr.Size == 8 ? block.ReadUInt64() : (uint)block.ReadInt32();
        }
    }

    /// <summary>Each header has only the fields that differ from the one before. Its first byte says which.</summary>
    private IEnumerable<TraceEvent> EventsOf(byte[] bytes)
    {
        var block = new Cursor(bytes, BitConverter.ToUInt16(bytes, 0));
        long kind = 0, thread = 0, stack = 0, ticks = 0, size = 0;
        while (block.HasMore)
        {
            var fields = block.ReadByte();
            if ((fields & 1) != 0) kind = block.ReadVarInt();
            if ((fields & 2) != 0) _ = (block.ReadVarInt(), block.ReadVarInt(), block.ReadVarInt()); // Sequence, writer, core.
            if ((fields & 4) != 0) thread = block.ReadVarInt();
            if ((fields & 8) != 0) stack = block.ReadVarInt();
            ticks += block.ReadVarInt();
            if ((fields & 16) != 0) block.Skip(16); // The activity.
            if ((fields & 32) != 0) block.Skip(16); // Its parent.
            if ((fields & 128) != 0) size = block.ReadVarInt();
            var known = kinds.TryGetValue(kind, out var found) ? (found.Item1, found.Item2) : default;
            yield return new(known, thread, ticks, stacks.TryGetValue(stack, out var addresses) ? addresses : [], block.ReadBytes((int)size));
        }
    }
}
