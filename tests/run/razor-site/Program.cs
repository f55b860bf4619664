// A Razor Pages site with a login and a form. Its keys are in memory, so each start knows no earlier token or cookie.
using Microsoft.AspNetCore.DataProtection;

var builder = WebApplication.CreateBuilder(args);
builder.Logging.ClearProviders();
builder.Services.AddDataProtection().UseEphemeralDataProtectionProvider().DisableAutomaticKeyGeneration();
builder.Services.AddAuthentication().AddCookie(options => options.LoginPath = "/Login");
builder.Services.AddRazorPages(options => options.Conventions.AuthorizePage("/Notes"));

var app = builder.Build();
app.MapRazorPages();
app.MapGet("/topics", (HttpResponse response) =>
{
    response.Headers.CacheControl = "max-age=600";
    return new[] { "tea" };
});
app.MapGet("/saved", () => Site.Pages.NotesModel.Saved);
await app.StartAsync();
Console.WriteLine(app.Urls.First());
await app.WaitForShutdownAsync();
