using System;

namespace LoadLab.Probe.EventPipe;

/// <summary>Reads values one after the other. A BinaryReader for each event would cost more than the event.</summary>
internal sealed class Cursor(byte[] bytes, int position = 0)
{
    internal bool HasMore => position < bytes.Length;

    /// <summary>Gives the position from before.</summary>
    internal int Skip(int count) => (position += count) - count;

    internal byte ReadByte() => bytes[position++];

    internal int ReadInt32() => BitConverter.ToInt32(bytes, Skip(4));

    internal ulong ReadUInt64() => BitConverter.ToUInt64(bytes, Skip(8));

    internal byte[] ReadBytes(int count)
    {
        var copy = new byte[count];
        Buffer.BlockCopy(bytes, Skip(count), copy, 0, count);
        return copy;
    }

    /// <summary>Seven bits a byte, the lowest first.</summary>
    internal long ReadVarInt()
    {
        long value = 0;
        for (var shift = 0; ; shift += 7)
        {
            var next = bytes[position++];
            value |= (long)(next & 0x7f) << shift;
            if (next < 0x80) return value;
        }
    }

    /// <summary>UTF-16, up to a zero.</summary>
    internal string ReadText()
    {
        var start = position;
        while ((bytes[position] | bytes[position + 1]) != 0) position += 2;
        var letters = new char[(Skip(2) - start) / 2];
        Buffer.BlockCopy(bytes, start, letters, 0, 2 * letters.Length);
        return new(letters);
    }
}
