using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;

namespace LoadLab.Probe.Symbols;

/// <summary>What reflection knows of the methods that a trace names by id.</summary>
internal static class Methods
{
    private const byte CallOpcode = 0x28, MethodTable = 0x06, ReferenceTable = 0x0a;
    private const int ArgumentBytes = 9;

    private static readonly Func<IntPtr, RuntimeMethodHandle> ToHandle =
        (Func<IntPtr, RuntimeMethodHandle>)Delegate.CreateDelegate(typeof(Func<IntPtr, RuntimeMethodHandle>), typeof(RuntimeMethodHandle), "FromIntPtr");

    /// <summary>The id is a pointer, so the method must be one that cannot be unloaded.</summary>
    internal static MethodBase Of(IntPtr id) =>
        MethodBase.GetMethodFromHandle(ToHandle(id), default);

    internal static string TypeOf(MethodBase method) => Names.Before(method.DeclaringType?.ToString() ?? "", '[');

    /// <summary>A native function has no frame, so a stack that is inside one ends in the method that called it.</summary>
    internal static bool CallsNative(MethodBase method) =>
        Calls(method, 0, int.MaxValue).Any(called => called.Attributes.HasFlag(MethodAttributes.PinvokeImpl));

    /// <summary>.NET 8 locks and sleeps in native code. This finds such a call right at the start of a statement.</summary>
    internal static MethodBase? BlockingCallAt(MethodBase method, int ilOffset) =>
        Calls(method, ilOffset, ArgumentBytes).Take(1).FirstOrDefault(called => (TypeOf(called), called.Name)
            is ("System.Threading.Monitor", "Enter") or ("System.Threading.Thread", "Sleep"));

    private static IEnumerable<MethodBase> Calls(MethodBase method, int from, int count)
    {
        var il = method.GetMethodBody()?.GetILAsByteArray() ?? [];
        return Enumerable.Range(from, Math.Max(0, Math.Min(count, il.Length - 4 - from)))
            .Where(at => il[at] == CallOpcode && il[at + 4] is MethodTable or ReferenceTable)
            .Select(at => Resolve(method.Module, BitConverter.ToInt32(il, at + 1)))
            .OfType<MethodBase>();
    }

    private static MethodBase? Resolve(Module module, int token)
    {
        try
        {
            return module.ResolveMethod(token);
        }
        catch (Exception error) when (error is ArgumentException or BadImageFormatException or TypeLoadException or MissingMemberException or IOException)
        {
            // The bytes only looked like a call, or it is one to a generic method or a missing assembly.
            return null;
        }
    }
}
