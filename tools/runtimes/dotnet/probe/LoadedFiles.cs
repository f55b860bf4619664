using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;

namespace LoadLab.Probe;

/// <summary>Lists the assemblies outside the shared framework, which shows whose code a run has tested.</summary>
internal sealed class LoadedFiles(LineFile file)
{
    private const int IntervalMs = 500;
    private const int LongestPathBytes = 4096;

    private readonly HashSet<string> locations = ["", typeof(LoadedFiles).Assembly.Location];
    private readonly HashSet<string> paths = [];
    private readonly string? shared = SharedFolder();

    internal void Run()
    {
        while (true)
        {
            foreach (var path in Locations().Where(locations.Add).Where(IsOutsideFramework).Select(RealPath).Where(paths.Add))
            {
                file.Append(path);
            }
            Thread.Sleep(IntervalMs);
        }
    }

    /// <summary>The assemblies of a single-file program have no location but the program.</summary>
    private static IEnumerable<string> Locations() =>
        AppDomain.CurrentDomain.GetAssemblies().Where(assembly => !assembly.IsDynamic).Select(assembly =>
            assembly.Location == "" && assembly == Assembly.GetEntryAssembly()
                ? (string)typeof(Environment).Call("ProcessPath")
                : assembly.Location);

    private bool IsOutsideFramework(string path) => shared is null || !path.StartsWith(shared, StringComparison.Ordinal);

    /// <summary>The runtime lies in shared/NAME/VERSION, unless the program carries its own.</summary>
    private static string? SharedFolder() =>
        typeof(object).Assembly.Location is { Length: > 0 } core
        && new FileInfo(core).Directory?.Parent is { Name: "Microsoft.NETCore.App", Parent: { } folder }
            ? folder.FullName + Path.DirectorySeparatorChar
            : null;

    private static string RealPath(string path)
    {
        var real = new byte[LongestPathBytes];
        if (RuntimeInformation.IsOSPlatform(OSPlatform.Windows) || Resolve(Encoding.UTF8.GetBytes(path + "\0"), real) == 0) return path;
        return Encoding.UTF8.GetString(real, 0, Array.IndexOf(real, (byte)0));
    }

    [DllImport("libc", EntryPoint = "realpath")]
    private static extern nint Resolve(byte[] path, [Out] byte[] real);
}
