using System;
using System.ComponentModel;
using System.IO;
using System.Runtime.InteropServices;

namespace LoadLab.Probe.EventPipe;

/// <summary>A connection on Linux. The base library's would make the JIT optimise its whole stack of sockets for the probe.</summary>
internal sealed class UnixSocket : IDisposable
{
    private const int Unix = 1, StreamClosedOnExec = 0x80001, Interrupted = 4;

    private readonly int descriptor = Socket(Unix, StreamClosedOnExec, 0);

    /// <summary>A sockaddr_un.</summary>
    internal static byte[] Address(byte[] path) => [.. BitConverter.GetBytes((short)Unix), .. path, 0];

    internal void Connect(byte[] address) => Retry(() => Connect(descriptor, address, address.Length));

    internal int Read(byte[] bytes, int offset, int count) => Retry(() => Read(descriptor, ref bytes[offset], count));

    /// <summary>A command is far smaller than the socket's buffer, so it goes in one piece.</summary>
    internal void Write(byte[] bytes) => Retry(() => Write(descriptor, bytes, bytes.Length));

    public void Dispose() => _ = Close(descriptor);

    private static int Retry(Func<nint> call)
    {
        nint result;
        while ((result = call()) < 0)
        {
            if (Marshal.GetLastWin32Error() is not Interrupted and var error) throw new IOException(new Win32Exception(error).Message);
        }
        return (int)result;
    }

    [DllImport("libc", EntryPoint = "socket")]
    private static extern int Socket(int family, int type, int protocol);

    [DllImport("libc", EntryPoint = "connect", SetLastError = true)]
    private static extern int Connect(int descriptor, byte[] address, int length);

    [DllImport("libc", EntryPoint = "read", SetLastError = true)]
    private static extern nint Read(int descriptor, ref byte first, nint count);

    [DllImport("libc", EntryPoint = "write", SetLastError = true)]
    private static extern nint Write(int descriptor, byte[] bytes, nint count);

    [DllImport("libc", EntryPoint = "close")]
    private static extern int Close(int descriptor);
}
