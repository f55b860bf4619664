using LoadLab.Api.Hosting;

try
{
    var settings = Settings.FromEnvironment();
    var app = Server.Start(settings);
    using var stop = new PromptStop(settings.SocketPath);
    Console.WriteLine($"Listening on {settings.Addresses}");
    app.WaitForShutdown();
    return 0;
}
catch (SettingException error)
{
    Console.Error.WriteLine(error.Message);
    return 2;
}
