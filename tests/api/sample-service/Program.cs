// A service that knows nothing of the probe. Its argument is the number of threads that it keeps busy.
using System.Globalization;

CultureInfo.DefaultThreadCurrentCulture = new CultureInfo("") { NumberFormat = { NumberDecimalSeparator = "," } };
for (var count = 0; count < int.Parse(args[0]); count++)
{
    new Thread(() => { while (true) { } }).Start();
}
Console.WriteLine($"pid {Environment.ProcessId}");
Thread.Sleep(Timeout.Infinite);
