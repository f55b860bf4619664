using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Linq.Expressions;
using System.Reflection;

namespace LoadLab.Probe.Calls;

/// <summary>Reaches System.Diagnostics.DiagnosticSource, of which .NET Standard declares nothing.</summary>
internal static class Diagnostics
{
    private static readonly ConcurrentDictionary<(Type, string), PropertyInfo?> Properties = new();

    internal static Type Find(string name) =>
        Type.GetType($"System.Diagnostics.{name}, System.Diagnostics.DiagnosticSource", throwOnError: true);

    /// <summary>Null if there is no such property.</summary>
    internal static object? Read(this object target, string name) =>
        Properties.GetOrAdd((target.GetType(), name), key => key.Item1.GetProperties().FirstOrDefault(each => each.Name == key.Item2))?.GetValue(target);

    internal static void Set(this object target, string name, object value) => target.GetType().GetProperty(name).SetValue(target, value);

    /// <summary>A delegate of a type that cannot be named here.</summary>
    internal static Delegate Implement(Type type, Func<ParameterExpression[], Expression> body)
    {
        var parameters = type.GetMethod("Invoke").GetParameters().Select(each => Expression.Parameter(each.ParameterType)).ToArray();
        return Expression.Lambda(type, body(parameters), parameters).Compile();
    }

    /// <summary>Only these events are switched on. Others would make their sources start activities, and send trace headers.</summary>
    internal static void Subscribe(Dictionary<string, Action<object>> handlers, Func<string, bool> isSource)
    {
        var observer = new Observer<KeyValuePair<string, object>>(item =>
        {
            if (handlers.TryGetValue(item.Key, out var handle)) handle(item.Value);
        });
        var type = Find("DiagnosticListener");
        var subscribe = type.GetMethod("Subscribe", [typeof(IObserver<KeyValuePair<string, object>>), typeof(Predicate<string>)]);
        ((IObservable<object>)type.Call("AllListeners")).Subscribe(new Observer<object>(listener =>
        {
            if (isSource($"{listener.Read("Name")}")) subscribe.Invoke(listener, [observer, new Predicate<string>(handlers.ContainsKey)]);
        }));
    }

    private sealed class Observer<T>(Action<T> onNext) : IObserver<T>
    {
        public void OnNext(T value) => onNext(value);

        public void OnError(Exception error)
        {
        }

        public void OnCompleted()
        {
        }
    }
}
