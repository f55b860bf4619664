using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using LoadLab.Probe.Symbols;

namespace LoadLab.Probe.Stacks;

/// <summary>What a thread is doing, by the calls into the base library at the end of its stack.</summary>
internal static class Activities
{
    internal const string Cpu = "cpu";

    // A star stands for any ending, except Async.
    private static readonly (string Activity, string Calls)[] Blocking =
    [
        ("sleep", "Thread.Sleep*"),
        ("lock", "Monitor.Enter* Monitor.ReliableEnter* Monitor.TryEnter* Lock.Enter* Lock.TryEnter* SpinLock.ContinueTryEnter*"
            + " ReaderWriterLockSlim.Enter* ReaderWriterLockSlim.TryEnter* ReaderWriterLock.Acquire*"),
        ("wait", "Monitor.Wait Monitor.ObjWait WaitHandle.Wait* ManualResetEventSlim.Wait SemaphoreSlim.Wait SemaphoreSlim.WaitUntilCountOrTimeout"
            + " Task.SpinThenBlockingWait Task.WaitAllBlockingCore Thread.Join* Process.WaitForExit* CountdownEvent.Wait Barrier.SignalAndWait"
            + " LowLevelLifoSemaphore.Wait* LowLevelMonitor.Wait GC.WaitForPendingFinalizers"),
        ("io", "Socket.Receive Socket.ReceiveFrom Socket.Send Socket.Connect Socket.Accept Socket.Poll Socket.Select HttpClient.Send"
            + " NetworkStream.Read NetworkStream.Write PipeStream.Read PipeStream.Write Dns.GetHostEntryOrAddressesCore"
            + " RandomAccess.ReadAtOffset RandomAccess.WriteAtOffset SafeFileHandle.Open FileStreamHelpers.FlushToDisk"
            + " Sys.Read* Sys.Write Sys.PRead Sys.PWrite Sys.FSync Sys.Poll Sys.WaitForSocketEvents Kernel32.ReadFile Kernel32.WriteFile"),
    ];

    private static readonly (string Call, string Activity)[] Calls =
        Blocking.SelectMany(group => group.Calls.Split(' ').Select(call => (call, group.Activity))).ToArray();

    private static readonly string[] LockTypes = [.. Calls.Where(entry => entry.Activity == "lock").Select(entry => entry.Call.Split('.')[0])];

    private static readonly Dictionary<string, string?> Known = [];

    /// <summary>The outermost blocking call decides: a lock that sleeps between its attempts is still a lock.</summary>
    internal static string Of(Frame[] rootFirst, long thread)
    {
        for (var at = FindCall(rootFirst); at < rootFirst.Length; at++)
        {
            if (OfCall(rootFirst[at]) is { } activity) return activity;
        }
        return rootFirst.Length > 0 && rootFirst[rootFirst.Length - 1].CallsNative && !IsRunning(thread) ? "io" : Cpu;
    }

    /// <summary>The base library has locks of its own, as in Task.Delay or Console.WriteLine, and the caller's line has none.</summary>
    internal static bool IsLockOfRuntime(Place place) =>
        place.Activity == "lock" && !LockTypes.Contains(Names.Before(place.Frames[FindCall(place.Frames)].Function, '.'));

    /// <summary>Where the stack enters the base library for the last time.</summary>
    private static int FindCall(Frame[] rootFirst) => Array.FindLastIndex(rootFirst, frame => !IsBaseLibrary(frame)) + 1;

    /// <summary>A native library may compute or wait. Linux can tell which; elsewhere it is taken to wait.</summary>
    private static bool IsRunning(long thread)
    {
        try
        {
            var status = File.ReadAllBytes($"/proc/self/task/{thread}/stat");
            return status[Array.FindLastIndex(status, letter => letter == ')') + 2] == 'R';
        }
        catch (IOException)
        {
            return false;
        }
    }

    private static bool IsBaseLibrary(Frame frame) =>
        !frame.IsOwn && (Names.IsFramework(frame.Type) || frame.Method.StartsWith("IL_STUB", StringComparison.Ordinal));

    private static string? OfCall(Frame frame) =>
        Known.TryGetValue(frame.Function, out var activity)
            ? activity
            : Known[frame.Function] = Array.Find(Calls, entry => Matches(frame.Function, entry.Call)).Activity;

    private static bool Matches(string function, string call) =>
        call[call.Length - 1] == '*' ? function.StartsWith(call.TrimEnd('*'), StringComparison.Ordinal) && !function.Contains("Async") : function == call;
}
