namespace Shop;

/// <summary>While one thread loads it, the others wait at a lock inside Lazy.</summary>
public static class Catalogue
{
    private static Lazy<int> current = new(Load);

    public static int Read() => current.Value;

    private static int Load()
    {
        Thread.Sleep(100);
        current = new(Load);
        return 1;
    }
}
