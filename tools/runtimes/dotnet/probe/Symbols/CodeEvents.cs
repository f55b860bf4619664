using System;
using System.Threading;
using LoadLab.Probe.EventPipe;

namespace LoadLab.Probe.Symbols;

/// <summary>
/// Fills a code map. A rundown lists all code, at a cost that grows with it, so there is just one, at the start. From
/// then on the runtime announces each method as it loads, compiles or recompiles it.
/// </summary>
internal static class CodeEvents
{
    private const string Runtime = "Microsoft-Windows-DotNETRuntime";
    private const string Rundown = Runtime + "Rundown";
    private const string Private = Runtime + "Private";

    private const ulong Loader = 0x8, Jit = 0x10, IlMaps = 0x20000, Precompiled = 0x20_0000_0000, RichDebugInfo = 0x40000;
    private const int MethodLoad = 143, MethodUnload = 144, ModuleLoad = 152, AssemblyLoad = 154, EntryPoint = 159;
    private const int InlineTree = 189, IlMap = 190, ListedMethod = 144, ListedModule = 154, ListedAssembly = 156;
    private const int ModulePathAt = 24, AssemblyFlagsAt = 24, Collectible = 8;

    internal static void Follow(CodeMap code, Action onListening, CancellationToken stop)
    {
        using var session = new Session(Session.Settings([(Runtime, Loader | Jit | IlMaps | Precompiled), (Private, RichDebugInfo)]));
        onListening();
        foreach (var item in session.Events())
        {
            if (stop.IsCancellationRequested) return;
            Apply(item, code);
        }
    }

    internal static void CatchUp(CodeMap code)
    {
        using var session = new Session(Session.Settings([(Runtime, Loader)], rundown: true));
        foreach (var item in session.Stop()) Apply(item, code);
    }

    private static void Apply(TraceEvent item, CodeMap code)
    {
        lock (code)
        {
            switch (item.Kind)
            {
                case (Runtime, MethodLoad):
                    code.Add(ReadCode(new(item.Payload)));
                    break;
                case (Rundown, ListedMethod):
                    code.AddIfNew(ReadCode(new(item.Payload)));
                    break;
                case (Runtime, EntryPoint):
                    code.AddIfNew(ReadPrecompiled(new(item.Payload)));
                    break;
                case (Runtime, MethodUnload):
                    code.Remove(ReadCode(new(item.Payload)).Start);
                    break;
                case (Runtime, IlMap):
                    code.Latest(BitConverter.ToUInt64(item.Payload, 0))?.Offsets.SetIlMap(item.Payload);
                    break;
                case (Private, InlineTree):
                    code.Latest(BitConverter.ToUInt64(item.Payload, 2))?.Offsets.SetInlineTree(item.Payload);
                    break;
                case (Runtime, AssemblyLoad) or (Rundown, ListedAssembly):
                    code.HasUnloadableCode |= (BitConverter.ToUInt32(item.Payload, AssemblyFlagsAt) & Collectible) != 0;
                    break;
                case (Runtime, ModuleLoad) or (Rundown, ListedModule):
                    code.ModulePaths[BitConverter.ToUInt64(item.Payload, 0)] = new Cursor(item.Payload, ModulePathAt).ReadText();
                    break;
            }
        }
    }

    private static Code ReadCode(Cursor payload)
    {
        var (id, module, start) = (payload.ReadUInt64(), payload.ReadUInt64(), payload.ReadUInt64());
        var (size, token) = ((uint)payload.ReadInt32(), payload.ReadInt32());
        payload.Skip(4); // Flags.
        return new(id, start, size, payload.ReadText(), payload.ReadText()) { Module = module, Token = token };
    }

    private static Code ReadPrecompiled(Cursor payload)
    {
        var (id, type, name, _) = (payload.ReadUInt64(), payload.ReadText(), payload.ReadText(), payload.ReadText());
        return new(id, payload.ReadUInt64(), Code.UnknownSize, type, name);
    }
}
