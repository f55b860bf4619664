using System.Security.Claims;
using Microsoft.AspNetCore.Authentication;
using Microsoft.AspNetCore.Mvc;
using Microsoft.AspNetCore.Mvc.RazorPages;

namespace Site.Pages;

public class LoginModel : PageModel
{
    public async Task<IActionResult> OnPostAsync(string name, string password)
    {
        if (password != "lovelace-1815") return Unauthorized();
        await HttpContext.SignInAsync(new ClaimsPrincipal(new ClaimsIdentity([new Claim(ClaimTypes.Name, name)], "Cookies")));
        return RedirectToPage("Notes");
    }
}
