using System;
using System.Collections;
using System.Globalization;
using System.Linq;

namespace LoadLab.Probe;

/// <summary>Writes JSON. .NET Standard has no writer, and the host's own may be of any version.</summary>
internal static class Json
{
    private static readonly char[] Special = ['"', '\\', .. Enumerable.Range(0, ' ').Select(code => (char)code)];

    /// <summary>Leaves out the fields that are null.</summary>
    internal static string Object(params (string Name, object? Value)[] fields) =>
        $"{{{string.Join(",", fields.Where(field => field.Value is not null).Select(field => $"\"{field.Name}\":{Value(field.Value)}"))}}}";

    private static string Value(object? value) => value switch
    {
        null => "null",
        bool flag => flag ? "true" : "false",
        Raw raw => raw.Text,
        string text => $"\"{(text.IndexOfAny(Special) < 0 ? text : string.Concat(text.Select(Escaped)))}\"",
        double number => number.ToString("0.####", CultureInfo.InvariantCulture),
        IEnumerable items => $"[{string.Join(",", items.Cast<object?>().Select(Value))}]",
        _ => Convert.ToString(value, CultureInfo.InvariantCulture),
    };

    private static string Escaped(char letter) => Array.IndexOf(Special, letter) >= 0 ? $"\\u{(int)letter:x4}" : letter.ToString();

    /// <summary>Text that is JSON already.</summary>
    internal sealed class Raw(string text)
    {
        internal string Text => text;
    }
}
