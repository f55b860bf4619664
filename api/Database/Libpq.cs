using System.Runtime.InteropServices;
using LoadLab.Api.Hosting;

namespace LoadLab.Api.Database;

/// <summary>PostgreSQL's own client library. It takes the place of Npgsql, which would need NuGet.</summary>
internal static partial class Libpq
{
    private const string Library = "libpq";

    internal const int ConnectionOk = 0;
    internal const int ConnectionBad = 1;
    internal const int TuplesOk = 2;

    internal enum Polling { Failed, Reading, Writing, Ok }

    internal static void Load(string? path)
    {
        path ??= OperatingSystem.IsWindows() ? "libpq.dll" : OperatingSystem.IsMacOS() ? "libpq.5.dylib" : "libpq.so.5";
        if (!NativeLibrary.TryLoad(path, out var handle) || !NativeLibrary.TryGetExport(handle, nameof(PQexec), out _))
        {
            throw new SettingException(
                $"Cannot load {path} as PostgreSQL's client library. Set LOADLAB_LIBPQ to the full path of libpq.");
        }
        NativeLibrary.SetDllImportResolver(typeof(Libpq).Assembly, (name, _, _) => name == Library ? handle : 0);
    }

    /// <summary>Copies a string that libpq owns.</summary>
    internal static string Text(nint text) => Marshal.PtrToStringUTF8(text) ?? "";

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    internal static partial nint PQconnectdb(string connectionString);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    internal static partial nint PQconnectStart(string connectionString);

    [LibraryImport(Library)]
    internal static partial Polling PQconnectPoll(nint connection);

    [LibraryImport(Library)]
    internal static partial int PQstatus(nint connection);

    [LibraryImport(Library)]
    internal static partial int PQsocket(nint connection);

    [LibraryImport(Library)]
    internal static partial nint PQerrorMessage(nint connection);

    [LibraryImport(Library)]
    internal static partial void PQfinish(nint connection);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    internal static partial nint PQexec(nint connection, string query);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    internal static partial int PQsendQuery(nint connection, string query);

    [LibraryImport(Library)]
    internal static partial int PQconsumeInput(nint connection);

    [LibraryImport(Library)]
    internal static partial int PQisBusy(nint connection);

    [LibraryImport(Library)]
    internal static partial nint PQgetResult(nint connection);

    [LibraryImport(Library)]
    internal static partial int PQresultStatus(nint result);

    [LibraryImport(Library)]
    internal static partial int PQntuples(nint result);

    [LibraryImport(Library)]
    internal static partial nint PQgetvalue(nint result, int row, int column);

    [LibraryImport(Library)]
    internal static partial void PQclear(nint result);
}
