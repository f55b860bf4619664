using System.Collections.Concurrent;
using Microsoft.AspNetCore.Mvc;
using Microsoft.AspNetCore.Mvc.RazorPages;

namespace Site.Pages;

public class NotesModel : PageModel
{
    private static readonly ConcurrentDictionary<string, bool> Unused = new();

    public static ConcurrentQueue<string> Saved { get; } = new();

    /// <summary>Good for one save. Razor writes its plus as a character reference, as it does in any Base64.</summary>
    public string NewVersion()
    {
        var version = $"{Guid.NewGuid():N}+x/Q==";
        Unused[version] = true;
        return version;
    }

    public IActionResult OnPost(string version, string text)
    {
        if (!Unused.TryRemove(version, out _)) return BadRequest();
        Saved.Enqueue($"{User.Identity?.Name}: {text}");
        return RedirectToPage();
    }
}
