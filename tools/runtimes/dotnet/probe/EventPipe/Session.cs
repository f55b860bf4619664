using System;
using System.Collections.Generic;
using System.IO;
using System.Text;

namespace LoadLab.Probe.EventPipe;

/// <summary>A trace of this process. The runtime also ends it when its connection closes.</summary>
internal sealed class Session : IDisposable
{
    private const byte StopTracing = 1, CollectTracing2 = 3, CollectTracing3 = 4;
    private const int BufferLimitMegabytes = 32;
    private const int NettraceFormat = 1;
    private const int Verbose = 5;

    // Before .NET 9, events have their stacks whether they are wanted or not.
    private static readonly bool CanOmitStacks = Environment.Version.Major >= 9;

    private readonly DiagnosticsSocket socket = new();
    private readonly ulong id;

    internal Session(byte[] settings)
    {
        socket.Send(CanOmitStacks ? CollectTracing3 : CollectTracing2, settings);
        id = socket.Receive();
    }

    /// <summary>With `rundown`, the runtime lists all its code when the session stops.</summary>
    internal static byte[] Settings((string Name, ulong Keywords)[] providers, bool stacks = false, bool rundown = false)
    {
        var payload = new MemoryStream();
        var writer = new BinaryWriter(payload);
        writer.Write(BufferLimitMegabytes);
        writer.Write(NettraceFormat);
        writer.Write(rundown);
        if (CanOmitStacks) writer.Write(stacks);
        writer.Write(providers.Length);
        foreach (var (name, keywords) in providers)
        {
            writer.Write(keywords);
            writer.Write(Verbose);
            writer.Write(name.Length + 1);
            writer.Write(Encoding.Unicode.GetBytes(name + "\0"));
            writer.Write(0); // The length of the provider's arguments.
        }
        return payload.ToArray();
    }

    /// <summary>The events as they happen.</summary>
    internal IEnumerable<TraceEvent> Events() => new Nettrace(socket).Events();

    /// <summary>Ends the session, and gives its events.</summary>
    internal IEnumerable<TraceEvent> Stop()
    {
        using var stop = new DiagnosticsSocket();
        stop.Send(StopTracing, BitConverter.GetBytes(id));
        // The runtime replies only once the events have been read.
        foreach (var item in Events()) yield return item;
        stop.Receive();
    }

    public void Dispose() => socket.Dispose();
}
