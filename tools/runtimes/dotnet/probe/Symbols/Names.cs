using System;

namespace LoadLab.Probe.Symbols;

/// <summary>Turns the names that the compiler makes into those that the author wrote.</summary>
internal static class Names
{
    internal static bool IsFramework(string name) => Before(Before(name, '.'), '+') is "System" or "Microsoft" or "Interop";

    internal static string Before(string text, char end) => text.IndexOf(end) is >= 0 and var at ? text.Substring(0, at) : text;

    /// <summary>`Shop.Orders+&lt;Load&gt;d__3` and `MoveNext` give `Orders.Load`.</summary>
    internal static string Readable(string type, string method)
    {
        // The runtime's name for code that is made while the program runs. Its number differs from run to run.
        if (type == "dynamicClass") return method.TrimEnd("0123456789".ToCharArray());

        var nested = type.Split('+');
        var innermost = nested[nested.Length - 1];
        var isStateMachine = method == "MoveNext" && nested.Length > 1 && innermost[0] == '<';
        var owner = Array.FindLast(nested, name => !name.StartsWith("<", StringComparison.Ordinal)) ?? nested[0];
        return $"{Before(LastPart(owner), '`')}.{Member(isStateMachine ? Split(innermost).Inside : method)}";
    }

    private static string Member(string name)
    {
        if (name.StartsWith("<", StringComparison.Ordinal))
        {
            var (outer, kind) = Split(name);
            if (kind.StartsWith("g__", StringComparison.Ordinal)) return kind.Substring(3).Split('|')[0];
            return kind.StartsWith("b__", StringComparison.Ordinal) ? $"{Member(outer)} (lambda)" : Member(outer);
        }
        var member = LastPart(name);
        return member.StartsWith("get_", StringComparison.Ordinal) || member.StartsWith("set_", StringComparison.Ordinal) ? member.Substring(4) : member;
    }

    /// <summary>A made name is `&lt;Inside&gt;kind`, where the inside can be a made name too.</summary>
    private static (string Inside, string Kind) Split(string name) =>
        name.LastIndexOf('>') is > 0 and var end ? (name.Substring(1, end - 1), name.Substring(end + 1)) : (name.Substring(1), "");

    /// <summary>Without the namespace, or the interface of an explicit implementation.</summary>
    private static string LastPart(string name) => name.Substring(Math.Max(name.LastIndexOf('.'), name.LastIndexOf('-')) + 1);
}
