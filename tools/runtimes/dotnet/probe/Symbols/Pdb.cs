using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;

namespace LoadLab.Probe.Symbols;

/// <summary>The lines of an assembly, from a portable PDB inside or beside it, through the runtime's own reader.</summary>
internal sealed class Pdb(object provider)
{
    private readonly Dictionary<long, (int, string, int)[]> known = [];

    private static Type Metadata(string name) => Type.GetType($"System.Reflection.{name}, System.Reflection.Metadata", throwOnError: true);

    /// <summary>Null if there is none that belongs to this build of the assembly.</summary>
    internal static Pdb? Open(string assembly)
    {
        try
        {
            using var image = (IDisposable)Activator.CreateInstance(Metadata("PortableExecutable.PEReader"), File.OpenRead(assembly));
            // A copy, so that the next build can replace the file.
            Func<string, Stream?> open = path => File.Exists(path) ? new MemoryStream(File.ReadAllBytes(path)) : null;
            object?[] arguments = [assembly, open, null, null];
            image.GetType().GetMethod("TryOpenAssociatedPortablePdb").Invoke(image, arguments);
            return arguments[2] is { } provider ? new Pdb(provider) : null;
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException or TargetInvocationException)
        {
            return null;
        }
    }

    /// <summary>A method's statements in the order of its IL. One that the compiler made up has none.</summary>
    internal (int IlOffset, string File, int Line)[] Statements(int token) =>
        known.TryGetValue(token, out var statements) ? statements : known[token] = Read(token);

    private (int, string, int)[] Read(int token)
    {
        var reader = provider.Call("GetMetadataReader");
        var method = Metadata("Metadata.Ecma335.MetadataTokens").Call("MethodDefinitionHandle", token & 0xffffff);
        var points = (IEnumerable)reader.Call("GetMethodDebugInformation", method).Call("GetSequencePoints");
        string FileOf(object point) => (string)reader.Call("GetString", reader.Call("GetDocument", point.Call("Document")).Call("Name"));
        return points.Cast<object>()
            .Where(point => !(bool)point.Call("IsHidden"))
            .Select(point => ((int)point.Call("Offset"), FileOf(point), (int)point.Call("StartLine")))
            .ToArray();
    }
}
