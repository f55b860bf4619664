using Microsoft.AspNetCore.Mvc;

namespace LoadLab.Api.Controllers;

public sealed record Registration(string LotteryUid);

public sealed record Receipt(string LotteryUid, string RespSign = "OK");

/// <summary>A ticket sale that waits for a back end.</summary>
[ApiController]
[Route("Registration/[action]")]
public sealed class RegistrationController : ControllerBase
{
    private const int DefaultWaitMs = 100;

    [HttpPost]
    public Receipt ThreadSleep(Registration registration, [FromQuery] Cost cost)
    {
        cost.Compute();
        Thread.Sleep(cost.WaitMs ?? DefaultWaitMs);
        return new Receipt(registration.LotteryUid);
    }

    [HttpPost]
    public async Task<Receipt> TaskDelay(Registration registration, [FromQuery] Cost cost)
    {
        cost.Compute();
        await Task.Delay(cost.WaitMs ?? DefaultWaitMs);
        return new Receipt(registration.LotteryUid);
    }

    /// <summary>TaskDelay with another return type, and no other difference.</summary>
    [HttpPost]
    public async ValueTask<Receipt> ValueTaskDelay(Registration registration, [FromQuery] Cost cost)
    {
        cost.Compute();
        await Task.Delay(cost.WaitMs ?? DefaultWaitMs);
        return new Receipt(registration.LotteryUid);
    }

    [HttpPost]
    public async Task<Receipt> TaskDelayTwice(Registration registration, [FromQuery] Cost cost)
    {
        cost.Compute();
        var waitMs = cost.WaitMs ?? DefaultWaitMs;
        await Task.Delay(waitMs / 2);
        await Task.Delay(waitMs - waitMs / 2);
        return new Receipt(registration.LotteryUid);
    }
}
