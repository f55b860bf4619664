using System;
using System.IO;
using System.IO.Pipes;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;

namespace LoadLab.Probe.EventPipe;

/// <summary>One command to this process's own diagnostics server, which is native and so needs no pool thread.</summary>
internal sealed class DiagnosticsSocket : IDisposable
{
    private const int HeaderBytes = 20;
    private const int ReplyKindAt = 17;
    private const byte EventPipeCommands = 2;
    private const int ConnectTimeoutMs = 10_000;

    private static readonly Lazy<string> Name = new(FindName);
    private static readonly Lazy<byte[]> Address = new(() => UnixSocket.Address(Encoding.UTF8.GetBytes(Name.Value)));
    private static readonly byte[] Magic = Encoding.ASCII.GetBytes("DOTNET_IPC_V1\0");

    private readonly UnixSocket? socket;
    private readonly NamedPipeClientStream? pipe;

    internal DiagnosticsSocket()
    {
        if (RuntimeInformation.IsOSPlatform(OSPlatform.Linux)) socket = new();
        // On macOS, a pipe whose name is a full path is that socket.
        else pipe = new(".", Name.Value, PipeDirection.InOut);
    }

    internal void Send(byte command, byte[] payload)
    {
        var message = new byte[HeaderBytes + payload.Length];
        Magic.CopyTo(message, 0);
        new byte[] { (byte)message.Length, (byte)(message.Length >> 8), EventPipeCommands, command }.CopyTo(message, Magic.Length);
        payload.CopyTo(message, HeaderBytes);
        socket?.Connect(Address.Value);
        socket?.Write(message);
        pipe?.Connect(ConnectTimeoutMs);
        pipe?.Write(message, 0, message.Length);
    }

    /// <summary>Reads the reply, which names the session.</summary>
    internal ulong Receive()
    {
        if (Take(HeaderBytes)[ReplyKindAt] == 0) return BitConverter.ToUInt64(Take(8), 0);
        throw new IOException($"the runtime refused to trace (error 0x{BitConverter.ToUInt32(Take(4), 0):x}).");
    }

    /// <summary>Waits for that many bytes.</summary>
    internal byte[] Take(int count)
    {
        var taken = new byte[count];
        for (int filled = 0, read; filled < count; filled += read)
        {
            read = socket?.Read(taken, filled, count - filled) ?? pipe!.Read(taken, filled, count - filled);
            if (read == 0) throw new EndOfStreamException("the runtime ended its trace.");
        }
        return taken;
    }

    public void Dispose()
    {
        socket?.Dispose();
        pipe?.Dispose();
    }

    private static string FindName()
    {
        string[] prefixes = ["DOTNET_", "COMPlus_"], switches = ["EnableDiagnostics", "EnableDiagnostics_IPC"];
        var off = prefixes.SelectMany(prefix => switches.Select(name => prefix + name))
            .FirstOrDefault(name => Environment.GetEnvironmentVariable(name) == "0");
        if (off is not null) throw new IOException($"{off}=0 switches the runtime's diagnostics off, so remove that variable.");

        var name = $"dotnet-diagnostic-{Recorder.Pid}";
        if (RuntimeInformation.IsOSPlatform(OSPlatform.Windows)) return name;
        return new DirectoryInfo(Path.GetTempPath()) is { Exists: true } folder
            && folder.GetFiles($"{name}-{StartTime()}-socket").OrderBy(file => file.LastWriteTimeUtc).LastOrDefault() is { } socket
            ? socket.FullName
            : throw new IOException("the runtime opened no diagnostics socket, so diagnostics are off, or TMPDIR is too long or not writable.");
    }

    /// <summary>Tells this process's socket from that of a dead process, or of another container, with the same id.</summary>
    private static string StartTime() =>
        RuntimeInformation.IsOSPlatform(OSPlatform.Linux) ? File.ReadAllText("/proc/self/stat").Split(')').Last().Split(' ')[20] : "*";
}
