using System.Net.Sockets;
using System.Runtime.InteropServices;

namespace LoadLab.Api.Database;

/// <summary>Lets .NET wait on a socket that libpq reads, writes and closes.</summary>
internal static partial class SocketView
{
    internal static Socket Of(int descriptor)
    {
        if (OperatingSystem.IsWindows()) return new Socket(new SafeSocketHandle(descriptor, ownsHandle: false));

        // libpq closes a broken socket at once, and the system may give its number to a new client while .NET still
        // has it registered. A duplicate keeps its number until it is disposed.
        var duplicate = Duplicate(descriptor);
        if (duplicate < 0) throw new DatabaseException(Marshal.GetLastPInvokeErrorMessage());
        return new Socket(new SafeSocketHandle(duplicate, ownsHandle: true));
    }

    [LibraryImport("libc", EntryPoint = "dup", SetLastError = true)]
    private static partial int Duplicate(int descriptor);
}
